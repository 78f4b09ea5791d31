// Ops of a kernel in which some results are only known to lie in a range: approximate ones, and
// those that a compiler may flush or fuse.

#include <algorithm>
#include <cmath>

#include "ir/ops/leeway.h"
#include "oracles/machine/skew.h"
#include "oracles/ptx_emulator/execute/steps.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

using Values = std::array<ir::Value, ir::kMaxOperands>;

ir::Value Lane(const ir::Value& value, ir::Type type, int lane) {
  return Slice(value, lane * LaneBits(type), LaneBits(type));
}
bool IsArithmetic(const ir::Op& op) {
  return op.group == ir::Group::kFloat || op.group == ir::Group::kHalf ||
         op.group == ir::Group::kApproximate;
}

// In each operand, while that keeps its sign.
bool IsMonotonic(const ir::Op& op) {
  if (op.group == ir::Group::kCast) return op.lanes.size() == static_cast<size_t>(Lanes(op.result));
  if (op.group == ir::Group::kCompare)
    return Lanes(op.type) == 1 &&
           ((op.outcomes & ir::kLess) == 0) != ((op.outcomes & ir::kGreater) == 0);
  return IsArithmetic(op) && op.mnemonic != "sin" && op.mnemonic != "cos";
}

// Whether each lane is a finite number of a known sign, whatever its open bits hold.
bool IsRange(const ir::Value& value, ir::Type type) {
  if (!IsFloat(type) || LaneBits(type) < 16 || type == ir::Type::kTf32 || value.nan_tags != 0 ||
      value.unwritten)
    return false;
  const ir::FloatFormat& format = Format(type);
  for (int i = 0; i < Lanes(type); ++i) {
    const ir::Value lane = Lane(value, type, i);
    if ((lane.open & format.sign_bit()) != 0 ||
        ((lane.bits | lane.open) & format.nan()) > format.max_finite())
      return false;
  }
  return true;
}

// A monotonic op has its extremes at the corners of its operands' ranges.
ir::Value OverRanges(const ir::Op& op, const Values& in) {
  const ir::Value plain = op.meaning(op, in.data());
  unsigned ranges = 0;
  for (int i = 0; i < op.arity(); ++i) {
    if (in[i].open != 0 && !IsRange(in[i], op.operands[i])) return plain;
    ranges |= in[i].open != 0 ? 1U << i : 0;
  }
  if (ranges == 0 || !IsMonotonic(op)) return plain;
  ir::Value result{plain.bits};
  for (unsigned corner = 0; corner <= ranges; ++corner) {
    if ((corner & ~ranges) != 0) continue;
    Values ends;
    for (int i = 0; i < op.arity(); ++i)
      ends[i].bits = ((corner >> i) & 1) != 0 ? in[i].bits | in[i].open : in[i].bits & ~in[i].open;
    const ir::Value end = op.meaning(op, ends.data());
    if (end.nan_tags != 0) return plain;
    for (int i = 0; i < Lanes(op.result); ++i) {
      const ir::Value lane = Lane(end, op.result, i);
      const uint64_t apart = lane.open | (lane.bits ^ Lane(plain, op.result, i).bits);
      result.open |= ir::BitsBetween(apart, 0) << (i * LaneBits(op.result));
    }
  }
  return result;
}

// Opens the way to zero for each lane that may be at most 2^-126.
ir::Value MaybeFlushed(ir::Value value, ir::Type type, bool is_conversion) {
  const ir::Type element = Element(type);
  if (element != ir::Type::kF32 && element != ir::Type::kBf16 &&
      (element != ir::Type::kF64 || !is_conversion))
    return value;
  const ir::FloatFormat& format = Format(type);
  const uint64_t least_normal = static_cast<uint64_t>(format.bias() - 126) << format.mantissa_bits;
  for (int i = 0; i < Lanes(type); ++i) {
    const ir::Value lane = Lane(value, type, i);
    if ((lane.bits & ~lane.open & format.nan()) <= least_normal)
      value.open |= (lane.bits & format.nan()) << (i * LaneBits(type));
  }
  return value;
}

template <typename Predicate>
bool AnyLane(const ir::Value& value, ir::Type type, const Predicate& holds) {
  for (int i = 0; i < Lanes(type); ++i) {
    if (holds(Lane(value, type, i))) return true;
  }
  return false;
}

bool MayBePowerOfTwo(const ir::Value& value, ir::Type type) {
  return AnyLane(value, type, [&](const ir::Value& lane) {
    const ir::Real real = Decode(Format(type), lane.bits);
    return lane.open != 0 ||
           (real.kind == ir::Real::kFinite && (real.significand & (real.significand - 1)) == 0);
  });
}

bool MayBeZero(const ir::Value& value, ir::Type type) {
  return AnyLane(value, type, [&](const ir::Value& lane) {
    return (lane.bits & ~lane.open & Format(type).nan()) == 0;
  });
}

// Whether the op is an inexact product, or can be made one: x / 2, x + x and fma(x, y, -0) can.
bool GivesUnrounded(const ir::Op& op, const Values& in) {
  const bool is_sum = op.mnemonic == "add" || op.mnemonic == "sub";
  const bool is_product =
      op.mnemonic == "mul" || (op.mnemonic == "fma" && MayBeZero(in[2], op.type));
  if (!is_sum && !is_product && (op.mnemonic != "div" || !MayBePowerOfTwo(in[1], op.type)))
    return false;
  const ir::FloatFormat& format = Format(op.type);
  for (int i = 0; i < Lanes(op.type); ++i) {
    const ir::Value left = Lane(in[0], op.type, i);
    const ir::Value right = Lane(in[1], op.type, i);
    if (is_sum && ((left.bits ^ right.bits) & format.nan()) != 0) continue;
    if ((left.open | right.open) != 0) return true;
    const ir::Real a = Decode(format, left.bits);
    const ir::Real b = is_sum ? ir::FromInteger(2) : Decode(format, right.bits);
    const ir::Real exact = op.mnemonic == "div" ? Divide(a, b) : Multiply(a, b);
    if (exact.kind != ir::Real::kFinite) continue;
    const uint64_t below = Encode(format, exact, ir::Rounding::kDown);
    const uint64_t size = below & format.nan();
    // Flushing a subnormal is a rounding too.
    if (below != Encode(format, exact, ir::Rounding::kUp) ||
        (Contains(op.name, ".ftz") && size != 0 && size < format.min_normal()))
      return true;
  }
  return false;
}

// Whether the op is a sum, or can be made one. ptxas also folds a power of two into a product.
bool CanTakeUnrounded(const ir::Op& op, std::span<const ir::Value> in) {
  if (op.mnemonic == "add" || op.mnemonic == "sub") return true;
  if (op.mnemonic == "min" || op.mnemonic == "max")
    return MayBeZero(in[0], op.type) && MayBeZero(in[1], op.type);
  return std::ranges::any_of(
      in, [&](const ir::Value& value) { return MayBePowerOfTwo(value, op.type); });
}

// Each operand errs by itself, as a compiler may fuse only one of two equal products.
double SkewAt(const PtxThread& thread, const Values& in, int operand, ir::Type type) {
  thread.machine.report.chose_values = true;
  return Skew(thread.machine.report.sample, (4 * thread.step.instruction) + operand,
              ToDouble(Format(type), Lane(in[operand], type, 0).bits));
}

// Whether rounding may have taken more from it than its last place, by an overflow or an underflow.
bool IsExtreme(const ir::Value& lane, ir::Type type) {
  constexpr uint64_t kMargin = 4;
  const ir::FloatFormat& format = Format(type);
  const uint64_t size = lane.bits & format.nan();
  return size < format.min_normal() + kMargin || size > format.max_finite() - kMargin;
}

// A scaling is exact, so ptxas folds even one that names its rounding into a product that names
// none. That product then overflows or underflows only after it.
bool ScalesAnExtremeProduct(const ir::Op& op, std::span<const ir::Value> in) {
  if (op.mnemonic != "mul" || op.type != ir::Type::kF32) return false;
  const auto scales = [&](const ir::Value& product, const ir::Value& factor) {
    return product.unrounded && IsExtreme(product, op.type) && MayBePowerOfTwo(factor, op.type);
  };
  return scales(in[0], in[1]) || scales(in[1], in[0]);
}

// Moves each product that may be fused by some units of its last place, which is more than fusing
// does. Gives false if one has open bits, as an extreme one is given. An extreme value without
// them only came the way of a product, as the other side of a select does.
bool SkewProducts(const PtxThread& thread, const ir::Op& op, Values& in) {
  for (int i = 0; i < op.arity(); ++i) {
    if (!in[i].unrounded) continue;
    if (in[i].open != 0) return false;
    // A unit of a half is large, and it has few.
    const int64_t units =
        std::lround(SkewAt(thread, in, i, op.type) / (LaneBits(op.type) == 16 ? 2 : 1));
    for (int lane = 0; lane < Lanes(op.type); ++lane) {
      if (!IsExtreme(Lane(in[i], op.type, lane), op.type))
        in[i].bits += static_cast<uint64_t>(units) << (lane * LaneBits(op.type));
    }
  }
  return true;
}

}  // namespace

ir::Value ApplyWithLeeway(const PtxThread& thread, const Step::Compute& step, Values in) {
  const ir::Op& op = *step.op;
  const std::span<ir::Value> operands = std::span(in).first(op.arity());
  bool lost = false;
  for (int i = 0; i < op.arity() && step.may_flush; ++i) {
    const ir::Type type = op.operands[i];
    in[i] = MaybeFlushed(in[i], type, op.group == ir::Group::kCast);
    // The least scale is subnormal, and has no zero to become.
    lost = lost || (Element(type) == ir::Type::kUe8m0 &&
                    AnyLane(in[i], type, [](const ir::Value& lane) { return lane.bits == 0; }));
  }
  const bool is_sampled = thread.machine.launch.samples > 0;
  if (step.may_fuse && std::ranges::any_of(operands, &ir::Value::unrounded) &&
      CanTakeUnrounded(op, operands) && !(is_sampled && SkewProducts(thread, op, in)))
    lost = true;
  lost = lost || ScalesAnExtremeProduct(op, operands);
  const bool is_skewed = is_sampled && op.group == ir::Group::kApproximate;
  ir::Value result =
      is_skewed ? SkewedResult(op, operands, SkewAt(thread, in, 0, op.type)) : OverRanges(op, in);
  if (step.may_flush) result = MaybeFlushed(result, op.result, false);
  if (lost) result = {result.bits, LowMask(Bits(op.result))};
  // Whatever gives the product back, a compiler may see through.
  const auto gives_back = [&](const ir::Value& operand) {
    return operand.unrounded && (!IsArithmetic(op) || Lanes(op.type) > 1 ||
                                 ((operand.bits ^ result.bits) & Format(op.type).nan()) == 0);
  };
  const bool is_product = step.may_fuse && GivesUnrounded(op, in);
  result.unrounded =
      op.result != ir::Type::kPred && (is_product || std::ranges::any_of(operands, gives_back));
  for (int lane = 0; is_sampled && is_product && lane < Lanes(op.type); ++lane) {
    if (IsExtreme(Lane(result, op.type, lane), op.type))
      result.open |= uint64_t{1} << (lane * LaneBits(op.type));
  }
  return result;
}

}  // namespace warpsmith::oracles
