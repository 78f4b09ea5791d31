#include "oracles/ptx_emulator/execute/leeway_steps.h"

#include <algorithm>
#include <bit>

namespace warpsmith {
namespace {

using Values = std::array<Value, kMaxOperands>;

Value Lane(const Value& value, Type type, int lane) {
  return Slice(value, lane * LaneBits(type), LaneBits(type));
}
bool IsArithmetic(const Op& op) {
  return op.group == Group::kFloat || op.group == Group::kHalf || op.group == Group::kApproximate;
}

// In each operand, while that keeps its sign.
bool IsMonotonic(const Op& op) {
  if (op.group == Group::kCast) return op.lanes.size() == static_cast<size_t>(Lanes(op.result));
  if (op.group == Group::kCompare)
    return Lanes(op.type) == 1 && ((op.outcomes & kLess) == 0) != ((op.outcomes & kGreater) == 0);
  return IsArithmetic(op) && op.mnemonic != "sin" && op.mnemonic != "cos";
}

// Whether each lane is a finite number of a known sign, whatever its open bits hold.
bool IsRange(const Value& value, Type type) {
  if (!IsFloat(type) || LaneBits(type) < 16 || type == Type::kTf32 || value.nan_tags != 0 ||
      value.unwritten)
    return false;
  const FloatFormat& format = Format(type);
  for (int i = 0; i < Lanes(type); ++i) {
    const Value lane = Lane(value, type, i);
    if ((lane.open & format.sign_bit()) != 0 ||
        ((lane.bits | lane.open) & format.nan()) > format.max_finite())
      return false;
  }
  return true;
}

// A monotonic op has its extremes at the corners of its operands' ranges.
Value OverRanges(const Op& op, const Values& in) {
  const Value plain = op.meaning(op, in.data());
  unsigned ranges = 0;
  for (int i = 0; i < op.arity(); ++i) {
    if (in[i].open != 0 && !IsRange(in[i], op.operands[i])) return plain;
    ranges |= in[i].open != 0 ? 1U << i : 0;
  }
  if (ranges == 0 || !IsMonotonic(op)) return plain;
  Value result{plain.bits};
  for (unsigned corner = 0; corner <= ranges; ++corner) {
    if ((corner & ~ranges) != 0) continue;
    Values ends;
    for (int i = 0; i < op.arity(); ++i)
      ends[i].bits = ((corner >> i) & 1) != 0 ? in[i].bits | in[i].open : in[i].bits & ~in[i].open;
    const Value end = op.meaning(op, ends.data());
    if (end.nan_tags != 0) return plain;
    for (int i = 0; i < Lanes(op.result); ++i) {
      const Value lane = Lane(end, op.result, i);
      const uint64_t apart = lane.open | (lane.bits ^ Lane(plain, op.result, i).bits);
      result.open |= BitsBetween(apart, 0) << (i * LaneBits(op.result));
    }
  }
  return result;
}

// Opens the way to zero for each lane that may be at most 2^-126.
Value MaybeFlushed(Value value, Type type, bool is_conversion) {
  const Type element = Element(type);
  if (element != Type::kF32 && element != Type::kBf16 && (element != Type::kF64 || !is_conversion))
    return value;
  const FloatFormat& format = Format(type);
  const uint64_t least_normal = static_cast<uint64_t>(format.bias() - 126) << format.mantissa_bits;
  for (int i = 0; i < Lanes(type); ++i) {
    const Value lane = Lane(value, type, i);
    if ((lane.bits & ~lane.open & format.nan()) <= least_normal)
      value.open |= (lane.bits & format.nan()) << (i * LaneBits(type));
  }
  return value;
}

template <typename Predicate>
bool AnyLane(const Value& value, Type type, const Predicate& holds) {
  for (int i = 0; i < Lanes(type); ++i) {
    if (holds(Lane(value, type, i))) return true;
  }
  return false;
}

bool MayBePowerOfTwo(const Value& value, Type type) {
  return AnyLane(value, type, [&](const Value& lane) {
    const Real real = Decode(Format(type), lane.bits);
    return lane.open != 0 ||
           (real.kind == Real::kFinite && (real.significand & (real.significand - 1)) == 0);
  });
}

bool MayBeZero(const Value& value, Type type) {
  return AnyLane(value, type, [&](const Value& lane) {
    return (lane.bits & ~lane.open & Format(type).nan()) == 0;
  });
}

// Whether the op is an inexact product, or can be made one: x / 2, x + x and fma(x, y, -0) can.
bool GivesUnrounded(const Op& op, const Values& in) {
  const bool is_sum = op.mnemonic == "add" || op.mnemonic == "sub";
  const bool is_product =
      op.mnemonic == "mul" || (op.mnemonic == "fma" && MayBeZero(in[2], op.type));
  if (!is_sum && !is_product && (op.mnemonic != "div" || !MayBePowerOfTwo(in[1], op.type)))
    return false;
  const FloatFormat& format = Format(op.type);
  for (int i = 0; i < Lanes(op.type); ++i) {
    const Value left = Lane(in[0], op.type, i);
    const Value right = Lane(in[1], op.type, i);
    if (is_sum && ((left.bits ^ right.bits) & format.nan()) != 0) continue;
    if ((left.open | right.open) != 0) return true;
    const Real a = Decode(format, left.bits);
    const Real b = is_sum ? FromInteger(2) : Decode(format, right.bits);
    const Real exact = op.mnemonic == "div" ? Divide(a, b) : Multiply(a, b);
    if (exact.kind == Real::kFinite &&
        Encode(format, exact, Rounding::kDown) != Encode(format, exact, Rounding::kUp))
      return true;
  }
  return false;
}

// Whether the op is a sum, or can be made one. ptxas also folds a power of two into a product.
bool CanTakeUnrounded(const Op& op, std::span<const Value> in) {
  if (op.mnemonic == "add" || op.mnemonic == "sub") return true;
  if (op.mnemonic == "min" || op.mnemonic == "max")
    return MayBeZero(in[0], op.type) && MayBeZero(in[1], op.type);
  return std::ranges::any_of(in,
                             [&](const Value& value) { return MayBePowerOfTwo(value, op.type); });
}

}  // namespace

Value ApplyWithLeeway(const Step::Compute& step, Values in) {
  const Op& op = *step.op;
  const std::span<Value> operands = std::span(in).first(op.arity());
  bool lost = false;
  for (int i = 0; i < op.arity() && step.may_flush; ++i) {
    const Type type = op.operands[i];
    in[i] = MaybeFlushed(in[i], type, op.group == Group::kCast);
    // The least scale is subnormal, and has no zero to become.
    lost = lost || (Element(type) == Type::kUe8m0 &&
                    AnyLane(in[i], type, [](const Value& lane) { return lane.bits == 0; }));
  }
  Value result = OverRanges(op, in);
  if (step.may_flush) result = MaybeFlushed(result, op.result, false);
  const bool takes_unrounded = std::ranges::any_of(operands, &Value::unrounded);
  if (lost || (step.may_fuse && takes_unrounded && CanTakeUnrounded(op, operands)))
    result = {result.bits, LowMask(Bits(op.result))};
  // Whatever gives the product back, a compiler may see through.
  const auto gives_back = [&](const Value& operand) {
    return operand.unrounded && (!IsArithmetic(op) || Lanes(op.type) > 1 ||
                                 ((operand.bits ^ result.bits) & Format(op.type).nan()) == 0);
  };
  result.unrounded = op.result != Type::kPred && (std::ranges::any_of(operands, gives_back) ||
                                                  (step.may_fuse && GivesUnrounded(op, in)));
  return result;
}

}  // namespace warpsmith
