// Fills blocks with statements, and nests them in branches, switches and loops.
#pragma once

#include "generators/program/builder.h"

namespace warpsmith::generators {

struct Scope {
  int repeats = 1;  // How often the enclosing loops may run the block.
  int loops = 0;    // How many of the innermost a break or continue may leave.
  bool may_exit = true;
};

// Adds statements of the kernel's features until about `operations` more are there.
void AddStatements(Builder& builder, const Scope& scope, int operations);

// The block that `fill` adds to, where at most `company` is present.
ir::Block NestedBlock(Builder& builder, ir::Company company, const std::function<void()>& fill);

// Adds one if, switch or loop.
void AddControl(Builder& builder, const Scope& scope);

void AddCall(Builder& builder, const Scope& scope);

}  // namespace warpsmith::generators
