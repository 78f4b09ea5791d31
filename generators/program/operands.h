// Chooses what statements read: values, constants, views, indices and conditions.
#pragma once

#include <optional>

#include "generators/program/builder.h"

namespace warpsmith {

// The first `count` elements of `variable`.
Operand Contiguous(int variable, int count);

// One element of `variable`, at times by a run-time index.
Operand RandomElement(Builder& builder, int variable);

// A slice of `variable` over `shape`: contiguous, strided, reversed or transposed. The variable
// has at least as many elements as the shape.
Operand RandomView(Builder& builder, int variable, const std::vector<int>& shape);

// A value that the kernel has not seen: a load, or a uniform one.
Operand FreshOperand(Builder& builder, Type type);

// Its target is a new untainted predicate.
ApplyStmt AddComparison(Builder& builder);

// Such a comparison again, with one thing changed. A compiler that has seen the first may think
// that it knows the second.
ApplyStmt AddNearComparison(Builder& builder, const ApplyStmt& earlier);

// A scalar that is no constant: one already computed, a uniform one, or a fresh load.
Operand ScalarOperand(Builder& builder, Type type, bool untainted = false);

// Operand number `position` of `op`, which may be a constant.
Operand OperandFor(Builder& builder, const Op& op, int position);

Index RunTimeIndex(Builder& builder, int count, int step);

// The same in all threads.
Index UniformIndex(Builder& builder, int count);

// An untainted predicate, uniform or divergent.
Guard Condition(Builder& builder);
std::optional<Guard> MaybeGuard(Builder& builder);

}  // namespace warpsmith
