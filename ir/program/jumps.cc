#include "ir/program/jumps.h"

#include <algorithm>

namespace warpsmith {

int LoopsLeft(const Statement& statement) {
  if (statement.kind == Statement::kBreak || statement.kind == Statement::kContinue)
    return statement.Has(Option::kOuter) ? 2 : 1;
  int loops = 0;
  for (const Block& block : statement.blocks) loops = std::max(loops, LoopsLeft(block));
  return statement.kind == Statement::kLoop ? std::max(loops - 1, 0) : loops;
}

int LoopsLeft(const Block& block) {
  int loops = 0;
  for (const Statement& statement : block) loops = std::max(loops, LoopsLeft(statement));
  return loops;
}

std::span<const Statement> BeforeSideEntry(const Statement& loop) {
  // Threads that work together must meet at one instruction, and not at two copies of it.
  const auto is_shared = [](const Statement& one) { return one.kind == Statement::kInstruction; };
  const Block& body = loop.blocks[0];
  if (!loop.Has(Option::kSideEntry) || AnyStatement(body, is_shared)) return {};
  // Each call that is printed defines its function.
  const auto is_call = [](const Statement& one) { return one.kind == Statement::kCall; };
  size_t count = 0;
  while (2 * count < body.size() && LoopsLeft(body[count]) == 0 &&
         !AnyStatement({body[count]}, is_call))
    ++count;
  return std::span(body).first(count);
}

}  // namespace warpsmith
