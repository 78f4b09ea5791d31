// Applies the kernel's ops to its recent values.
#pragma once

#include <functional>

#include "generators/program/builder.h"

namespace warpsmith::generators {

// An op of the swarm that takes a `type` as operand number `position`.
struct OpChoice {
  const ir::Op* op = nullptr;
  int position = 0;
};
OpChoice ChooseOp(Builder& builder, ir::Type type,
                  const std::function<bool(const ir::Op&)>& filter = nullptr);

// Whether the result of an apply may hold open bits other than a whole NaN.
bool ResultIsTainted(const Builder& builder, const ir::ApplyStmt& apply);

// Gives `apply` a target and perhaps a guard, and adds it. Within a branch or a loop, and under a
// guard, the target is mostly an older variable, so that values meet at joins and are carried.
void AddWithTarget(Builder& builder, ir::ApplyStmt apply);

void AddScalarOp(Builder& builder);

// Adds one of the kernel's ops, if it finds one that gives an untainted integer of 16 bits or more.
std::optional<ir::Operand> ComputeAnyInteger(Builder& builder);

// A recent op again on the same operands, mostly with other modifiers. Compilers must tell the two
// apart when they look for common work.
void AddEcho(Builder& builder);

// Adds the op of that name, and gives its new variable. That may have another `type` of the
// result's width.
ir::Operand Compute(Builder& builder, std::string_view name, std::vector<ir::Operand> sources,
                    std::optional<ir::Type> type = {});

}  // namespace warpsmith::generators
