// Instructions for which the PTX ISA only bounds the error. Every bit that differs within the bound
// is open. The host's double arithmetic is far closer than any of these bounds.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ir/ops/leeway.h"
#include "ir/ops/rows/lifting.h"
#include "ir/ops/rows/row.h"

namespace warpsmith::ir {
namespace {

struct Estimate {
  double value = 0;
  int ulps = 0;
  double error = 0;  // Absolute, beside those.
};

constexpr double kUnbounded = HUGE_VAL;

Estimate Relative(double value, double log2_error) {
  return {value, 1, std::isfinite(value) ? std::abs(value) * std::exp2(log2_error) : 0};
}

Estimate FullQuotient(Type /*type*/, double a, double b) { return {a / b, 2}; }

// It is a * (1 / b), and the bound holds only where that reciprocal is normal.
Estimate Quotient(Type /*type*/, double a, double b) {
  const bool bounded = !std::isnormal(b) || (std::abs(b) >= 0x1p-126 && std::abs(b) <= 0x1p126);
  return {a / b, 2, bounded ? 0 : kUnbounded};
}

// The ISA gives no bound for f64.
Estimate Reciprocal(Type type, double a, double /*b*/) {
  return {1 / a, 1, type == Type::kF64 ? kUnbounded : 0};
}
Estimate Root(Type /*type*/, double a, double /*b*/) { return Relative(std::sqrt(a), -23); }

Estimate ReciprocalRoot(Type type, double a, double /*b*/) {
  return Relative(1 / std::sqrt(a), type == Type::kF64 ? kUnbounded : -22.9);
}

Estimate Power(Type type, double a, double /*b*/) {
  if (type == Type::kF32 || a == 0) return {std::exp2(a), 2};
  return Relative(std::exp2(a), type == Type::kF16 ? -9.9 : -7);
}

Estimate Logarithm(Type /*type*/, double a, double /*b*/) {
  return a > 0.5 && a < 2 ? Estimate{std::log2(a), 1, 0x1p-22} : Relative(std::log2(a), -22);
}

Estimate Wave(double value, double angle) {
  if (std::abs(angle) <= 2 * std::numbers::pi) return {value, 1, std::exp2(-20.5)};
  return {value, 1, std::abs(angle) <= 100 * std::numbers::pi ? std::exp2(-14.7) : kUnbounded};
}
Estimate Sine(Type /*type*/, double a, double /*b*/) { return Wave(std::sin(a), a); }
Estimate Cosine(Type /*type*/, double a, double /*b*/) { return Wave(std::cos(a), a); }

Estimate Tanh(Type type, double a, double /*b*/) {
  if (type == Type::kF32) return Relative(std::tanh(a), -11);
  return {std::tanh(a), 1, std::exp2(type == Type::kF16 ? -10.987 : -8)};
}

using Estimator = Estimate (*)(Type, double, double);

Estimator EstimatorOf(const Op& op) {
  constexpr auto kEstimators =
      std::to_array<std::pair<std::string_view, Estimator>>({{"ex2", Power},
                                                             {"rcp", Reciprocal},
                                                             {"rsqrt", ReciprocalRoot},
                                                             {"lg2", Logarithm},
                                                             {"div", Quotient},
                                                             {"sqrt", Root},
                                                             {"sin", Sine},
                                                             {"cos", Cosine},
                                                             {"tanh", Tanh}});
  if (op.name.starts_with("div.full")) return FullQuotient;
  return std::ranges::find(kEstimators, op.mnemonic, [](const auto& one) { return one.first; })
      ->second;
}

// With a `skew`, one result: so many times the bound away from the true one.
Value Approximated(const Op& op, const Value* in, std::optional<double> skew) {
  const Type type = Element(op.type);
  const FloatFormat& format = Format(type);
  const auto flushed = [&](uint64_t bits) {
    return op.Has(Flag::kFtz) ? format.Flush(bits) : bits;
  };
  const Value& second = in[op.arity() - 1];
  const double a = ToDouble(format, flushed(in[0].bits));
  const double b = ToDouble(format, flushed(second.bits));
  auto [value, ulps, error] = EstimatorOf(op)(type, a, b);
  // These start the iterations of libdevice, which count on an upper word that is nearly right.
  if (skew && type == Type::kF64) error = std::isfinite(value) ? std::abs(value) * 0x1p-19 : 0;
  const uint64_t bits = flushed(FromDouble(type, value));
  if (IsUncertain(in[0], type) || IsUncertain(second, type) || error == kUnbounded)
    return {bits, LowMask(Bits(type))};
  // These read only the upper word, where a NaN may look like an infinity.
  const uint64_t upper_payload = (in[0].bits & ~in[0].open) << 12 >> 44;
  if (type == Type::kF64 && op.Has(Flag::kFtz) && std::isnan(a) && upper_payload == 0)
    return {bits, LowMask(64)};
  if (std::isnan(value)) return SomeNan(type);
  const double magnitude = std::abs(value);
  // What zeros and infinities give is exact, and so is a result far past the largest number.
  const bool special = a == 0 || b == 0 || std::isinf(a) || std::isinf(b);
  if ((special && error == 0) || magnitude > 2 * ToDouble(format, format.max_finite()))
    return {bits};
  if (skew) {
    const double ulp =
        std::ldexp(1, std::max(std::ilogb(value), 1 - format.bias()) - format.mantissa_bits);
    return {flushed(FromDouble(type, value + (*skew * (error + (ulps * ulp)))))};
  }
  if (error > magnitude) return {bits, LowMask(Bits(type))};
  const uint64_t low = FromDouble(type, magnitude - error);
  const uint64_t high =
      std::min(FromDouble(type, magnitude + error) + ulps, format.exponent_mask());
  return {bits, BitsBetween(flushed(low - std::min<uint64_t>(low, ulps)), flushed(high))};
}

Value Scalar(const Op& op, const Value* in) { return Approximated(op, in, std::nullopt); }

Row RowOf(std::string_view forms, std::string_view signature = "T=T",
          Capability needs = Capability::kBase) {
  return {.forms = forms,
          .signature = signature,
          .meaning = PerLane<Scalar>,
          .certainty = Certainty::kMayBeOpen,
          .needs = needs};
}

}  // namespace

Value SkewedResult(const Op& op, std::span<const Value> in, double skew) {
  const int bits = LaneBits(op.type);
  Value result;
  for (int at = 0; at < Bits(op.type); at += bits) {
    const std::array lanes = {Slice(in.front(), at, bits), Slice(in.back(), at, bits)};
    Place(Approximated(op, lanes.data(), skew), at, result);
  }
  return result;
}

std::vector<Row> ApproximateRows() {
  return {
      RowOf("div.full{,.ftz}.f32", "T=T,T"),
      RowOf("div.approx{,.ftz}.f32", "T=T,T"),
      RowOf("rcp.approx{,.ftz}.f32 rcp.approx.ftz.f64"),
      RowOf("sqrt.approx{,.ftz}.f32"),
      RowOf("rsqrt.approx{,.ftz}.f{32,64}"),
      RowOf("ex2.approx{,.ftz}.f32 ex2.approx.f16{,x2}"),
      RowOf("lg2.approx{,.ftz}.f32"),
      RowOf("sin.approx{,.ftz}.f32"),
      RowOf("cos.approx{,.ftz}.f32"),
      RowOf("tanh.approx.{f32,f16,f16x2}"),
      RowOf("ex2.approx.ftz.bf16{,x2}", "T=T", kSm90),
      RowOf("tanh.approx.bf16{,x2}", "T=T", kSm90),
  };
}

}  // namespace warpsmith::ir
