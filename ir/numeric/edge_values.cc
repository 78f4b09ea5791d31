#include "ir/numeric/edge_values.h"

namespace warpsmith::ir {
namespace {

uint64_t EdgeInteger(int bits, Random& random) {
  const uint64_t noise = random.Next();
  const int nudge = random.Between(-1, 1);
  const int part = 8 << random.Below(4);
  switch (random.Below(12)) {
    case 0: return nudge;
    case 1: return random.Below(40);
    case 2: return random.Between(-16, 16);
    case 3: return (uint64_t{1} << (bits - 1)) + nudge;
    case 4: return (uint64_t{1} << random.Below(bits)) + nudge;
    case 5: return (~uint64_t{0} << random.Below(bits)) + nudge;
    // The lowest or highest number of a narrower type, under random or extended high bits.
    case 6: return (noise & ~LowMask(part)) | ((uint64_t{1} << (part - 1)) - random.Below(2));
    case 7: return SignExtend((uint64_t{1} << (part - 1)) + nudge, part);
    case 8: return (noise & LowMask(bits)) >> random.Below(bits);
    default: return noise;
  }
}

// Halfway between two numbers of a narrower format, or one step to either side.
uint64_t NearTie(const FloatFormat& format, Random& random) {
  const FloatFormat& narrow =
      Format(random.Pick({Type::kE4m3, Type::kE5m2, Type::kF16, Type::kBf16, Type::kF32,
                          Type::kTf32, Type::kE2m3, Type::kE3m2, Type::kE2m1}));
  const uint64_t anywhere = random.Next() % (narrow.max_finite() + 1);
  const uint64_t below =
      random.Pick({anywhere, anywhere, uint64_t{0}, narrow.min_normal() - 1, narrow.max_finite()});
  Real tie = Decode(narrow, below == 0 ? 1 : below);
  tie.significand = below == 0 ? 1 : (2 * tie.significand) + 1;
  --tie.exponent;
  const uint64_t bits = Encode(format, tie, Rounding::kNearestEven, true);
  return bits == 0 || bits == format.max_finite() ? bits : bits + random.Between(-1, 1);
}

uint64_t EdgeMagnitude(const FloatFormat& format, Random& random) {
  const uint64_t noise = random.Next();
  const auto exactly = [&](uint64_t significand, int exponent) {
    return Encode(format, {Real::kFinite, false, exponent, significand}, Rounding::kNearestEven,
                  true);
  };
  switch (random.Below(20)) {
    case 0: return 0;
    case 1: return random.Pick({format.one(), exactly(1, -1), exactly(1, 1)});
    case 2:
      return random.Pick({uint64_t{1}, format.min_normal() - 1, format.min_normal(),
                          noise & format.mantissa_mask()});
    case 3:
      return random.Pick({format.max_finite(), format.max_finite(), format.max_finite() + 1,
                          noise & format.nan()});
    case 4:
      return random.Percent(25)
                 ? random.Pick({format.nan(), format.max_finite() + 2}) & format.nan()
                 : format.one();
    case 5:
    case 6: return exactly(random.Between(1, 520), -1);
    case 7: {  // Where an integer type ends.
      const uint64_t limit = exactly(1, random.Pick({7, 8, 15, 16, 31, 32, 63, 64}));
      return limit - random.Below(2);
    }
    case 8:
    case 9:
    case 10: return NearTie(format, random);
    case 11: return noise % (format.max_finite() + 1);
    default: return exactly(noise | (uint64_t{1} << 63), random.Between(-68, -56));
  }
}

}  // namespace

uint64_t InEveryLane(Type type, uint64_t lane) {
  uint64_t bits = 0;
  for (int i = 0; i < Lanes(type); ++i) bits |= lane << (i * LaneBits(type));
  return bits;
}

uint64_t EdgeValue(Type type, Random& random) {
  if (type == Type::kPred) return random.Below(2);
  if (Lanes(type) > 1) {
    uint64_t bits = 0;
    for (int lane = 0; lane < Lanes(type); ++lane)
      bits = (bits << LaneBits(type)) | EdgeValue(Element(type), random);
    return bits;
  }
  if (!IsFloat(type)) return EdgeInteger(Bits(type), random) & LowMask(Bits(type));
  // These have few values, and no edges but their ends.
  if (Format(type).specials >= FloatFormat::kNone) {
    return random.Pick({random.Next(), random.Next(), random.Next(), uint64_t{0}, ~uint64_t{0}}) &
           ValidBits(type);
  }
  const uint64_t sign = random.Percent(40) ? Format(type).sign_bit() : 0;
  return (sign | EdgeMagnitude(Format(type), random)) << Info(type).padding;
}

}  // namespace warpsmith::ir
