#include "oracles/sass_emulator/execute/floats.h"

#include <algorithm>

namespace warpsmith::oracles::sass {

Pairs ReadNumber(Step& step, int number, ir::Type type, bool spares_nans) {
  const Operand& operand = step.operand(number);
  const int bits = Bits(type);
  const Pairs read = step.ReadBits(number, bits);
  const int raised = bits == 64 && operand.kind == Operand::kImmediate ? 32 : 0;
  const bool is_swapped = operand.part == Operand::kSwappedAndNegated;
  const bool is_swizzled = operand.part == Operand::kBothLow || operand.part == Operand::kBothHigh;
  int dropped = operand.part <= Operand::kByte3 ? 8 * operand.part : 0;
  if (operand.part == Operand::kHigh || operand.part == Operand::kBothHigh) dropped = 16;
  uint64_t signs = 0;
  for (int lane = 0; lane < Lanes(type) && IsFloat(type); ++lane)
    signs |= Format(type).sign_bit() << (lane * LaneBits(type));
  const uint64_t kept = LowMask(bits) & ~(operand.absolute ? signs : 0);
  const uint64_t flipped = (operand.negated ? signs : 0) ^ (is_swapped ? 0x8000 : 0);
  if (signs == 0 && (operand.negated || operand.absolute)) step.Lacks(MnemonicOf(step.in.text));
  return InEachLane<uint64_t>([&](int lane) {
    const uint64_t part = read[lane] << raised >> dropped;
    if ((spares_nans || type == ir::Type::kF64) && signs != 0 && Format(type).IsNan(part))
      return part & LowMask(bits);
    if (is_swapped) return (std::rotl(static_cast<uint32_t>(part), 16) & kept) ^ flipped;
    return ((is_swizzled ? (part & 0xffff) * 0x10001 : part) & kept) ^ flipped;
  });
}

uint64_t Round(const Instruction& in, ir::Type type, const ir::Real& exact) {
  const ir::FloatFormat& format = Format(type);
  if (exact.kind == ir::Real::kNan) return in.Has("SAT") ? 0 : format.nan();
  if (exact.negative && (in.Has("SAT") || in.Has("RELU"))) return 0;
  uint64_t bits = Flushed(in, type, Encode(format, exact, in.rounding));
  // A result is flushed if it is tiny after rounding at full precision.
  if (in.Has("FTZ") && (bits & format.nan()) == format.min_normal()) {
    ir::Real doubled = exact;
    ++doubled.exponent;
    if ((Encode(format, doubled, in.rounding) & format.nan()) < 2 * format.min_normal())
      bits &= format.sign_bit();
  }
  return in.Has("SAT") ? std::min(bits, format.one()) : bits;
}

}  // namespace warpsmith::oracles::sass
