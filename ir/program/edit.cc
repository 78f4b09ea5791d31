#include "ir/program/edit.h"

#include <algorithm>

namespace warpsmith::ir {
namespace {

bool ReplaceIn(Block& block, size_t& before, Block& replacement) {
  for (auto statement = block.begin(); statement != block.end(); ++statement) {
    if (before-- == 0) {
      block.insert(block.erase(statement), replacement.begin(), replacement.end());
      return true;
    }
    for (Block& nested : statement->blocks()) {
      if (ReplaceIn(nested, before, replacement)) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<const Statement*> AllStatements(const Program& program) {
  std::vector<const Statement*> statements;
  ForEachStatement(program.body,
                   [&](const Statement& statement) { statements.push_back(&statement); });
  return statements;
}

Case Replaced(Case test, size_t number, Block replacement) {
  ReplaceIn(test.program.body, number, replacement);
  return test;
}

void Rewrite(Block& block, const std::function<Block(Statement)>& change) {
  Block rewritten;
  for (Statement& statement : block) {
    for (Block& nested : statement.blocks()) Rewrite(nested, change);
    std::ranges::move(change(std::move(statement)), std::back_inserter(rewritten));
  }
  block = std::move(rewritten);
}

std::vector<int> ElementsTouched(const Program& program, const Statement& statement,
                                 const Operand& view) {
  std::vector<int> elements;
  if (view.is_constant()) return elements;
  int count = statement.elements();
  std::vector<int> shape = statement.shape();
  if (const auto* recast = statement.As<RecastStmt>();
      recast != nullptr && &view == &recast->source)
    count = program.RecastSources(*recast);
  if (const auto* one = statement.As<CollectiveStmt>(); one != nullptr && !view.strides.empty()) {
    const Instruction& instruction = one->collective->instruction;
    count = &view == &one->target ? instruction.result.count
                                  : instruction.operands[&view - one->sources.data()].count;
    shape = {count};
  }
  for (int step = 0; step < (view.strides.empty() ? 1 : count); ++step) {
    for (int choice = 0; choice < view.start.count; ++choice) {
      elements.push_back(ElementAt(view, shape, step) + (choice * view.start.step));
    }
  }
  return elements;
}

std::vector<int> ElementsWritten(const Program& program, const Statement& statement) {
  const Operand* target = statement.target();
  return target != nullptr ? ElementsTouched(program, statement, *target) : std::vector<int>{};
}

}  // namespace warpsmith::ir
