#include "ir/ops/rows/convert.h"

#include <algorithm>

#include "ir/ops/rows/lifting.h"

namespace warpsmith::ir {
namespace {

Value ConvertLane(const Op& op, const Value& in) {
  const Type from = Element(op.operands[0]);
  const Type to = op.converts_to;
  const uint64_t valid = ValidBits(from);
  const uint64_t bits = Converter<uint64_t>(op.conversion)(in.bits & valid);
  // This only moves bits, so what is known of them moves along.
  if (!IsFloat(from) && !IsFloat(to) && !op.Has(Flag::kSat))
    return Slice(Extend(in, from, 64), 0, Bits(to));
  // Whether an open NaN keeps a payload bit through truncation is open too.
  const bool uncertain = op.conversion.how.truncates_nan ? in.open != 0 : IsUncertain(in, from);
  if (uncertain || (in.bits & ~valid) != 0) return {bits, LowMask(Bits(to))};
  if (!IsFloat(to)) return {bits};
  const int padding = Info(to).padding;
  return Format(to).IsNan(bits >> padding) ? SomeNan(to) : Value{bits, LowMask(padding)};
}

// As Convert, for several threads at once. A NaN is open, as is what has a bit outside its format.
#if defined(__x86_64__) && !defined(__clang__)
// All is inlined, as the clones pass vectors in different ways. clang cannot do both.
[[gnu::flatten, gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#endif
int ConvertVectors(const Op& op, const Columns& columns) {
  constexpr size_t kWidth = 4;
  using Word [[gnu::vector_size(8 * kWidth)]] = uint64_t;
  const Conversion conversion = op.conversion;
  const Converter<Word> convert(conversion);
  const uint64_t lane_mask = LowMask(LaneBits(op.operands[0]));
  const uint64_t valid = ValidBits(Element(op.operands[0]));
  const uint64_t result_mask = LowMask(op.lanes.size() > 1 ? op.lanes[1].to_bit : Bits(op.result));
  const Conversion::Side& to = conversion.to;
  const uint64_t highest = to.has_nan ? to.max_finite + (to.has_infinity ? 1 : 0) : ~uint64_t{0};
  int open_count = 0;
  for (size_t first = 0; first < columns.threads.size(); first += kWidth) {
    const auto threads =
        columns.threads.subspan(first, std::min(kWidth, columns.threads.size() - first));
    Word result{};
    Word open{};
    for (const Op::Lane& lane : op.lanes) {
      const auto at = [&](size_t i) {
        return columns.operands[lane.operand][threads[std::min(i, threads.size() - 1)]];
      };
      const Word source = (Word{at(0), at(1), at(2), at(3)} >> lane.from_bit) & lane_mask;
      const Word bits = convert(source & valid);
      open |= (bits & to.magnitude_mask) > highest ? bits : source & ~valid;
      result |= (bits & result_mask) << lane.to_bit;
    }
    for (size_t i = 0; i < threads.size(); ++i) {
      if (open[i] == 0) {
        columns.results[threads[i]] = result[i];
      } else {
        columns.open_threads[open_count++] = threads[i];
      }
    }
  }
  return open_count;
}

}  // namespace

void PlanConversion(Type first, Op& op) {
  const Type source = op.operands[0];
  const Type from = Element(source);
  const Type to = op.converts_to = Element(first);
  ConversionModifiers how{
      op.rounding,         op.Has(Flag::kIntegral),  op.Has(Flag::kFtz),         op.Has(Flag::kSat),
      op.Has(Flag::kRelu), op.Has(Flag::kSatFinite), op.Has(Flag::kTruncatesNan)};
  if (op.mnemonic == "cast") {  // As C++ does: see cast.cc.
    how.finite = Bits(to) == 8 && IsFloat(to) && !op.Has(Flag::kNoSat);
    how.integral = !IsFloat(to);
    if (how.integral) how.rounding = Rounding::kTowardZero;
  }
  op.conversion = Conversion::Make(from, to, how);

  const int from_width = LaneBits(source);
  const int lanes = op.Has(Flag::kPack) ? 2 : Lanes(first);
  op.lanes.clear();
  if (lanes == 1) {  // Of a packed source, the modifier chooses one lane.
    const int middle = op.Has(Flag::kLaneY) ? 1 : 2 * static_cast<int>(op.Has(Flag::kLaneZ));
    op.lanes.push_back({0, (op.Has(Flag::kHi) ? Lanes(source) - 1 : middle) * from_width, 0});
    return;
  }
  // Of several operands, the first goes to the highest lanes.
  for (int lane = 0; lane < lanes; ++lane) {
    op.lanes.push_back({(lanes - 1 - lane) / Lanes(source), lane % Lanes(source) * from_width,
                        lane * LaneBits(first)});
  }
}

Value Convert(const Op& op, const Value* in) {
  const int width = LaneBits(op.operands[0]);
  const int result_width = op.lanes.size() > 1 ? op.lanes[1].to_bit : Bits(op.result);
  Value result;
  for (const Op::Lane& lane : op.lanes) {
    Place(Slice(ConvertLane(op, Slice(in[lane.operand], lane.from_bit, width)), 0, result_width),
          lane.to_bit, result);
  }
  if (op.fills_from_last_operand())
    Place(Slice(in[2], 0, 32 - (2 * result_width)), 2 * result_width, result);
  return result;
}

int ConvertColumns(const Op& op, const Columns& columns) {
  const Type from = op.operands[0];
  if (op.fills_from_last_operand() || Info(op.converts_to).padding != 0)
    return InlinedLoop<Convert>(op, columns);
  if (IsFloat(from) || IsFloat(op.result) || op.Has(Flag::kSat) || Lanes(from) > 1)
    return ConvertVectors(op, columns);
  // Most are these, in the arithmetic of addresses and of packing.
  const uint64_t mask = LowMask(Bits(op.result));
  return columns.Apply(op, [=](const Op& /*op*/, const Value* in) {
    return Value{Extend(in[0], from, 64).bits & mask};
  });
}

}  // namespace warpsmith::ir
