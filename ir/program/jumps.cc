#include "ir/program/jumps.h"

#include <algorithm>

namespace warpsmith::ir {

int LoopsLeft(const Statement& statement) {
  if (const auto* jump = statement.As<JumpStmt>()) return jump->outer ? 2 : 1;
  int loops = 0;
  for (const Block& block : statement.blocks()) loops = std::max(loops, LoopsLeft(block));
  return statement.Is<LoopStmt>() ? std::max(loops - 1, 0) : loops;
}

int LoopsLeft(const Block& block) {
  int loops = 0;
  for (const Statement& statement : block) loops = std::max(loops, LoopsLeft(statement));
  return loops;
}

std::span<const Statement> BeforeSideEntry(const LoopStmt& loop) {
  const Block& body = loop.body;
  // Threads that work together must meet at one instruction, and not at two copies of it.
  if (!loop.side_entry || Any<InstructionStmt>(body)) return {};
  size_t count = 0;
  // Each call that is printed defines its function.
  while (2 * count < body.size() && LoopsLeft(body[count]) == 0 && !Any<CallStmt>({body[count]}))
    ++count;
  return std::span(body).first(count);
}

}  // namespace warpsmith::ir
