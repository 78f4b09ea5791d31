#include "ir/ops/convert.h"

#include "ir/ops/lifting.h"

namespace warpsmith {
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
  if (IsFloat(from) || IsFloat(op.result) || op.Has(Flag::kSat) || Lanes(from) > 1)
    return InlinedLoop<Convert>(op, columns);
  // Most are these, in the arithmetic of addresses and of packing.
  const uint64_t mask = LowMask(Bits(op.result));
  return columns.Apply(op, [=](const Op& /*op*/, const Value* in) {
    return Value{Extend(in[0], from, 64).bits & mask};
  });
}

}  // namespace warpsmith
