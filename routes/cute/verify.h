// What CuTe DSL can say. The cute route takes no other program.
#pragma once

#include "absl/status/status.h"
#include "ir/program/program.h"

namespace warpsmith {

// Whether the DSL's TMA atoms have such a descriptor, with its dimensions in this order.
bool HasAtom(const TensorShape& shape);

// The copy that settles the kind of a tensor's atom. Null if it is only prefetched, or unused.
const Statement* CopyOfAtom(const Program& program, int tensor);

absl::Status VerifyForCute(const Program& program);

}  // namespace warpsmith
