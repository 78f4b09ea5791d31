// MUFU, which looks its results up in tables that NVIDIA does not publish. Each execution takes one
// value within the error, and the bits in which executions differ are open.

#include <cmath>
#include <numbers>

#include "ir/numeric/conversion.h"
#include "oracles/sass_emulator/execute/floats.h"
#include "oracles/sass_emulator/opcodes/opcode.h"
#include "support/random.h"

namespace warpsmith::oracles::sass {
namespace {

using ir::Type;

struct Estimate {
  double value = 0;
  int ulps = 0;      // How far it may be, beyond the neighbours of `value`.
  double error = 0;  // Absolute, beside those.
};

Estimate EstimateOf(const Instruction& in, double x) {
  if (in.Has("RCP") || in.Has("RCP64H")) return {1 / x, in.Has("RCP") ? 0 : 1};
  if (in.Has("RSQ") || in.Has("RSQ64H")) return {1 / std::sqrt(x), 1};
  if (in.Has("SQRT")) return {std::sqrt(x), 1};
  if (in.Has("EX2")) return {std::exp2(x), 2};
  if (in.Has("LG2")) return {std::log2(x), 2, x == 1 ? 0 : 0x1p-22};
  if (in.Has("TANH")) return {std::tanh(x), 1, std::abs(std::tanh(x)) * 0x1p-11};
  // The angle is in whole turns.
  const double angle = 2 * std::numbers::pi * std::remainder(x, 1);
  return {in.Has("SIN") ? std::sin(angle) : std::cos(angle), 1, x == 0 ? 0 : 0x1p-20};
}

void Approximate(Step& step) {
  const Instruction& in = step.in;
  const bool is_double = in.Has("RCP64H") || in.Has("RSQ64H");
  const Type type = in.type(0, Type::kF32);
  // The upper word of an f64 is a format of its own.
  const ir::FloatFormat format = is_double ? ir::FloatFormat{11, 20} : Format(type);
  const bool flushes = type != Type::kF16 && !in.Has("TANH");
  const auto flushed = [&](uint64_t bits) { return flushes ? format.Flush(bits) : bits; };
  const int choice = step.cluster.choices.error;
  const auto approximate = [&](uint64_t bits) {
    const double x = ToDouble(format, flushed(bits));
    const auto [value, ulps, error] = EstimateOf(in, x);
    const auto rounded = [&](double number, ir::Rounding rounding) {
      return Encode(format, Decode(ir::kDoubleFormat, std::bit_cast<uint64_t>(number)), rounding);
    };
    const uint64_t nearest = flushed(rounded(value, ir::Rounding::kNearestEven));
    if (choice == 0 || !std::isfinite(value) || x == 0 || std::isinf(x) ||
        (nearest & format.nan()) > format.max_finite())
      return nearest;
    const bool outward = choice <= 2 ? choice == 2 : Random(DeriveSeed(bits, choice)).Percent(50);
    const double moved = std::abs(value) + (outward ? error : -error);
    const uint64_t bound =
        rounded(std::abs(moved), outward ? ir::Rounding::kUp : ir::Rounding::kTowardZero);
    const uint64_t magnitude = outward ? std::min(bound + ulps, format.max_finite())
                                       : bound - std::min<uint64_t>(bound, ulps);
    return flushed(magnitude | ((value < 0) != (moved < 0) ? format.sign_bit() : 0));
  };
  step.cluster.trace.approximated = true;
  step.WriteBits(0, InLanes(step.active, approximate, ReadNumber(step, 1, type)), 32);
}

}  // namespace

std::vector<Opcode> ApproximateOpcodes() {
  return {{"MUFU.RCP MUFU.RSQ MUFU.SQRT MUFU.RCP64H MUFU.RSQ64H MUFU.LG2 MUFU.SIN MUFU.COS", "rf",
           "", Approximate},
          {"MUFU.EX2 MUFU.TANH", "rc", "F16 BF16", Approximate}};
}

}  // namespace warpsmith::oracles::sass
