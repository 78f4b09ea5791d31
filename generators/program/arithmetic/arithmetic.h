// The statements that compute. Each file of this folder adds one sort of them.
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
// An op that takes a `type` that the swarm has no use for to one that it has.
OpChoice Bridge(Builder& builder, ir::Type type);
// A conversion of one value that the swarm allows, or null.
const ir::Op* AnyCast(Builder& builder, ir::Type to, ir::Type from);

// The op with `value` in the chosen position, other operands drawn, and no target yet.
ir::ApplyStmt ApplyTo(Builder& builder, const OpChoice& choice, const ir::Operand& value);

// Whether the result of an apply may hold open bits other than a whole NaN.
bool ResultIsTainted(const Builder& builder, const ir::ApplyStmt& apply);

// Gives `apply` a target and perhaps a guard, and adds it. Within a branch or a loop, and under a
// guard, the target is mostly an older variable, so that values meet at joins and are carried.
void AddWithTarget(Builder& builder, ir::ApplyStmt apply);

// These add a statement over at most one dimension, and give all of its new variable.
ir::Operand AddWithNewTarget(Builder& builder, ir::ApplyStmt apply,
                             std::optional<ir::Guard> guard = {});
ir::Operand Compute(Builder& builder, std::string_view op, std::vector<ir::Operand> sources,
                    int count = 1);
ir::Operand Recast(Builder& builder, ir::Operand source, ir::Type type, int count);

// Adds one of the kernel's ops, if it finds one that gives an untainted integer of 16 bits or more.
std::optional<ir::Operand> ComputeAnyInteger(Builder& builder);

// A tensor that is loaded, or gathered from the kernel's scalars.
int NewTensor(Builder& builder, ir::Type type, int size);

void AddScalarOp(Builder& builder);
// A recent op again on the same operands, mostly with other modifiers. Compilers must tell the two
// apart when they look for common work.
void AddEcho(Builder& builder);
// A few ops that each take the result of the one before, and whose last result is stored.
void AddChain(Builder& builder);
void AddIdiom(Builder& builder);
// An untainted integer of 16 bits or more, of which a compiler can tell some bits or the range.
ir::Operand KnownValue(Builder& builder, int bits);
// A few ops whose operands are all constants, or the results of those before.
void AddFoldedChain(Builder& builder);
void AddPredicateLogic(Builder& builder);
void AddTensorOp(Builder& builder);
void AddLaneOp(Builder& builder);
// A few wide registers, as a front end keeps short vectors in. Later blocks fill their lanes.
void AddWideRegisters(Builder& builder);
// Converts `count` elements; 0 leaves the number to chance.
void AddVectorCast(Builder& builder, int count = 0);
// Two to four conversions of one value: round trips and double rounding.
void AddConversionChain(Builder& builder);
// Quantises a block by a ue8m0 scale made from its largest value, where the target can.
void AddBlockScaling(Builder& builder);
// Reads the bytes of a tensor as another element type, which packs or unpacks.
void AddRecast(Builder& builder);

}  // namespace warpsmith::generators
