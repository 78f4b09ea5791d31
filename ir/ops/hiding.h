// Ways to keep a compiler from seeing through a value. They change no result, and are how triage
// takes a known bug out of a kernel.
#pragma once

#include <string>

#include "ir/ops/op.h"

namespace warpsmith::ir {

// A template that leaves 0 in $r9. No compiler can know that, or that all threads have the same.
#define WARPSMITH_HIDDEN_ZERO "mov.u32 $r7, %laneid; mov.u32 $r8, %ctaid.z; and.b32 $r9, $r7, $r8; "

// The op that copies a value of so many bits.
const Op& HideOp(int bits);
inline bool IsHiding(const Op& op) { return op.mnemonic == "hide"; }

bool HasSteps(const Op& op);
// Its PTX template in that style.
std::string PtxOf(const Op& op, int style);

}  // namespace warpsmith::ir
