// The meaning of every cvt: one function of source format, destination format, rounding and flags.
#pragma once

#include "ir/op.h"

namespace warpsmith {

Value Convert(const Op& op, const Value* in);

}  // namespace warpsmith
