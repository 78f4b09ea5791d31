// Chooses what statements read: values, constants, views, indices and conditions.
#pragma once

#include <optional>

#include "generators/program/builder.h"

namespace warpsmith::generators {

// The shape of a statement on `count` elements, and its view of the first so many of a variable.
inline std::vector<int> ShapeOf(int count) {
  return count > 1 ? std::vector{count} : std::vector<int>{};
}
ir::Operand Contiguous(int variable, int count);
// The same for a statement that has one dimension even if that is of one element.
inline ir::Operand Whole(int variable) { return {.variable = variable, .strides = {1}}; }

// One element of `variable`, at times by a run-time index.
ir::Operand RandomElement(Builder& builder, int variable);

// A slice of `variable` over `shape`: contiguous, strided, reversed or transposed. The variable
// has at least as many elements as the shape.
ir::Operand RandomView(Builder& builder, int variable, const std::vector<int>& shape);

// A value that the kernel has not seen: a load, or a uniform one.
ir::Operand FreshOperand(Builder& builder, ir::Type type);

// Its target is a new untainted predicate.
ir::ApplyStmt AddComparison(Builder& builder);

// Such a comparison again, with one thing changed. A compiler that has seen the first may think
// that it knows the second.
ir::ApplyStmt AddNearComparison(Builder& builder, const ir::ApplyStmt& earlier);

// A scalar that is no constant: one already computed, a uniform one, or a fresh load.
ir::Operand ScalarOperand(Builder& builder, ir::Type type, bool untainted = false);

// Operand number `position` of `op`, which may be a constant.
ir::Operand OperandFor(Builder& builder, const ir::Op& op, int position,
                       std::optional<int> constant_percent = {});
ir::Operand ConstantOperand(Builder& builder, ir::Type type);

ir::Index RunTimeIndex(Builder& builder, int count, int step);

// The same in all threads.
ir::Index UniformIndex(Builder& builder, int count);

// An untainted predicate, uniform or divergent.
ir::Guard Condition(Builder& builder);
std::optional<ir::Guard> MaybeGuard(Builder& builder);

}  // namespace warpsmith::generators
