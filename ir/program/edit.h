// Tools for the passes that reduce and mutate programs.
#pragma once

#include <functional>
#include <vector>

#include "ir/program/program.h"

namespace warpsmith::ir {

// In program order, which is how statements are numbered here.
std::vector<const Statement*> AllStatements(const Program& program);

// Puts `replacement` in the place of statement number `number`.
Case Replaced(Case test, size_t number, Block replacement);

// Applies `change` to each statement of the block and of those in it, innermost first. The block
// that it gives takes the statement's place.
void Rewrite(Block& block, const std::function<Block(Statement)>& change);

// The elements that `view`, an operand or the target of `statement`, may touch.
std::vector<int> ElementsTouched(const Program& program, const Statement& statement,
                                 const Operand& view);
std::vector<int> ElementsWritten(const Program& program, const Statement& statement);

}  // namespace warpsmith::ir
