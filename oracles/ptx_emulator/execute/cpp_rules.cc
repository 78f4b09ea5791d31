// What PTX defines and C++ does not.
//
// An optimiser may assume that none of it happens, so a launch that meets any can blame no front
// end. PTX does not say whether a sum was signed in the source, so each of these is only possible.

#include <algorithm>
#include <cmath>

#include "oracles/ptx_emulator/execute/steps.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

using OperandBits = std::array<uint64_t, ir::kMaxOperands>;

bool OverflowsAsSigned(const ir::Op& op, const OperandBits& in) {
  const int bits = Bits(op.type);
  const auto fits = [&](Int128 value) {
    return value == SignExtend(static_cast<uint64_t>(value), bits);
  };
  const Int128 a = SignExtend(in[0], bits);
  const Int128 b = SignExtend(in[1], bits);
  const std::string& name = op.mnemonic;
  if (name == "add") return !fits(a + b);
  if (name == "sub") return !fits(a - b);
  if (name == "neg" || name == "abs") return !fits(-a);
  // Even an unoptimised build multiplies by a power of two with a shift.
  if (name == "shl") return !fits(a * (Int128{1} << in[1]));
  if (name == "div" || name == "rem") return IsSigned(op.type) && !fits(a / b);
  if ((name != "mul" && name != "mad") || op.Has(ir::Flag::kHi) || op.Has(ir::Flag::kWide))
    return false;
  return !fits(a * b) || !fits((a * b) + SignExtend(in[2], bits));
}

// A cast to char or short is a conversion to int, and a next step that keeps its low bits.
bool IsNarrowedBy(const Step& next, const Slot& result) {
  const auto is_among = [&](const Slots& slots) {
    return std::ranges::count(slots, result.index, &Slot::index) > 0;
  };
  if (const auto* store = next.As<Step::Store>())
    return is_among(store->values) && Bits(store->type) < 32;
  const auto* compute = next.As<Step::Compute>();
  if (compute == nullptr || !is_among(compute->operands)) return false;
  const ir::Op& op = *compute->op;
  return op.mnemonic == "and" || Bits(op.result) < 32 || Bits(op.operands[0]) < 32;
}

bool IsOutOfRange(const Step::Compute& cast, const Step& next, uint64_t bits) {
  const ir::Op& op = *cast.op;
  const double whole = std::trunc(ToDouble(Format(op.operands[0]), bits));
  if (std::isnan(whole)) return true;
  // Nothing says whether the narrow type was signed, or how narrow it was.
  if (Bits(op.result) < 32 || IsNarrowedBy(next, cast.result)) return whole < 0 || whole > INT8_MAX;
  const double end = std::ldexp(1, IsSigned(op.result) ? Bits(op.result) - 1 : Bits(op.result));
  return whole < (IsSigned(op.result) ? -end : 0) || whole >= end;
}

// The arrays of a function lie side by side, so PTX lets an index run from one into the next. A
// constant offset may rightly point just past the end.
bool IndexesOutside(const Kernel& kernel, const Step::Compute& sum, const OperandBits& in) {
  const auto after = kernel.object_ends.upper_bound(in[0]);
  if (after == kernel.object_ends.begin()) return false;
  const auto [start, end] = *std::prev(after);
  const uint64_t address = in[0] + in[1];
  const auto is_offset = [&](const auto& entry) {
    return entry.second.index == sum.operands[1].index;
  };
  return in[0] < end && (address < start || address >= end) &&
         std::ranges::none_of(kernel.constants, is_offset);
}

const char* WhatIsUndefined(const Kernel& kernel, const Step::Compute& compute, const Step& next,
                            const OperandBits& in) {
  const ir::Op& op = *compute.op;
  if (op.group == ir::Group::kCast) {
    const bool truncates = IsFloat(op.operands[0]) && Lanes(op.operands[0]) == 1 &&
                           IsInteger(op.result) && op.rounding == ir::Rounding::kTowardZero;
    return truncates && IsOutOfRange(compute, next, in[0])
               ? "a float that may not fit its integer type"
               : nullptr;
  }
  if (!IsInteger(op.type) || Lanes(op.type) > 1 || op.Has(ir::Flag::kSat)) return nullptr;
  if ((op.mnemonic == "div" || op.mnemonic == "rem") && in[1] == 0) return "a division by zero";
  // C++ computes in nothing narrower than an int.
  const int bits = Bits(op.type);
  if ((op.mnemonic == "shl" || op.mnemonic == "shr") &&
      std::cmp_greater_equal(in[1], std::max(bits, 32)))
    return "a shift by the width of its type or more";
  if (bits >= 32 && OverflowsAsSigned(op, in)) return "an overflow, if the type is signed";
  if (bits == 64 && op.mnemonic == "add" && IndexesOutside(kernel, compute, in))
    return "an index outside its array";
  return nullptr;
}

}  // namespace

void WatchForUndefinedCpp(PtxMachine& machine, const Step& step, const Step::Compute& compute,
                          Threads threads) {
  const ir::Op& op = *compute.op;
  if (!machine.report.maybe_undefined.empty() || op.group == ir::Group::kMove) return;
  const Step& next = *(&step + 1);  // A kernel's last step is its exit.
  for (const int thread : threads) {
    OperandBits in{};
    bool is_open = false;
    bool is_unset = false;
    for (int i = 0; i < op.arity(); ++i) {
      const int bits = Bits(op.operands[i]);
      const ir::Value value = PtxThread(machine, step, thread).Read(compute.operands[i], bits);
      in[i] = value.bits;
      is_open = is_open || value.open != 0;
      is_unset = is_unset || (value.unwritten && value.open == LowMask(bits));
    }
    const char* what = is_open ? nullptr : WhatIsUndefined(machine.kernel, compute, next, in);
    if (is_unset) what = "a value that was never set";
    if (what == nullptr) continue;
    machine.report.maybe_undefined = Cat("line ", step.line, ": ", what);
    return;
  }
}

}  // namespace warpsmith::oracles
