#include "ir/numeric/float_format.h"

#include <bit>
#include <cfenv>
#include <cmath>

#include "ir/numeric/edge_values.h"
#include "tests/testing/support.h"

namespace warpsmith::ir {
namespace {

// The host's floating-point unit is an independent implementation of f32 and f64.
template <typename Float, typename Word>
void CompareWithHost(Type type, Rounding rounding) {
  const FloatFormat& format = Format(type);
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    const std::array bits = {EdgeValue(type, random), EdgeValue(type, random),
                             EdgeValue(type, random)};
    const volatile Float a = std::bit_cast<Float>(static_cast<Word>(bits[0]));
    const volatile Float b = std::bit_cast<Float>(static_cast<Word>(bits[1]));
    const volatile Float c = std::bit_cast<Float>(static_cast<Word>(bits[2]));
    const Real x = Decode(format, bits[0]);
    const Real y = Decode(format, bits[1]);
    const std::array<std::pair<Real, Float>, 5> results = {
        {{Add(x, y, rounding), a + b},
         {Multiply(x, y), a * b},
         {Divide(x, y), a / b},
         {SquareRoot(x), std::sqrt(a)},
         {Add(Multiply(x, y), Decode(format, bits[2]), rounding), std::fma(a, b, c)}}};
    for (const auto& [ours, host] : results) {
      ASSERT_EQ(Encode(format, ours, rounding),
                std::isnan(host) ? format.nan() : std::bit_cast<Word>(host))
          << std::hex << bits[0] << " " << bits[1] << " " << bits[2];
    }
  }
}

TEST(FloatFormat, ArithmeticAgreesWithTheHostInEveryRoundingMode) {
  for (const auto& [rounding, mode] : {std::pair(Rounding::kNearestEven, FE_TONEAREST),
                                       {Rounding::kTowardZero, FE_TOWARDZERO},
                                       {Rounding::kDown, FE_DOWNWARD},
                                       {Rounding::kUp, FE_UPWARD}}) {
    std::fesetround(mode);
    CompareWithHost<float, uint32_t>(Type::kF32, rounding);
    CompareWithHost<double, uint64_t>(Type::kF64, rounding);
  }
  std::fesetround(FE_TONEAREST);
}

TEST(FloatFormat, EveryNarrowNumberSurvivesDecodingAndEncoding) {
  for (const Type type : {Type::kE4m3, Type::kE5m2, Type::kF16, Type::kBf16}) {
    const FloatFormat& format = Format(type);
    for (uint64_t bits = 0; bits <= LowMask(Bits(type)); ++bits) {
      ASSERT_EQ(Encode(format, Decode(format, bits), Rounding::kUp),
                format.IsNan(bits) ? format.nan() : bits);
    }
  }
}

TEST(FloatFormat, KnowsTheLargestNumbers) {
  const auto largest = [](Type type) { return ToDouble(Format(type), Format(type).max_finite()); };
  EXPECT_EQ(largest(Type::kE4m3), 448);
  EXPECT_EQ(largest(Type::kE5m2), 57344);
  EXPECT_EQ(largest(Type::kF16), 65504);
}

}  // namespace
}  // namespace warpsmith::ir
