#include "ir/ops/leeway.h"

#include <algorithm>
#include <array>

namespace warpsmith::ir {
namespace {

bool IsOneOf(std::string_view mnemonic, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, mnemonic) != names.end();
}

// CUDA never fuses or approximates an intrinsic that names its rounding.
bool NamesRounding(std::string_view spelling) {
  constexpr std::array kSuffixes = {"_rn(", "_rz(", "_rd(", "_ru("};
  return std::ranges::any_of(kSuffixes, [&](const char* suffix) {
    return spelling.find(suffix) != std::string_view::npos;
  });
}

}  // namespace

// A compiler may first make a product or a sum of the others, as of x / 2 and fma(x, 1, y).
bool CanFuse(const Op& op) {
  return IsFloat(op.type) &&
         IsOneOf(op.mnemonic, {"add", "sub", "mul", "fma", "div", "min", "max"});
}

// The headers work on bf16 and ue8m0, and narrow a double, by way of f32. A select may become a
// min or a max.
bool CanFlush(const Op& op) {
  if (op.group == Group::kMove) return op.name == "selp.f32";
  const auto reaches_f32 = [&](Type type) {
    type = Element(type);
    return type == Type::kF32 || type == Type::kBf16 || type == Type::kUe8m0 ||
           (type == Type::kF64 && op.group == Group::kCast && IsFloat(op.result));
  };
  return std::ranges::any_of(op.operands, reaches_f32);
}

Leeway LeewayOf(const Op& op, const Build& build, std::string_view spelling) {
  if (!build.has_front_end() || build.options == 0 || spelling.empty()) return {};
  const bool plain = !NamesRounding(spelling);
  const bool rough =
      (IsOneOf(op.mnemonic, {"div", "rcp"}) && build.Allows(BuildOption::kApproximateDivision)) ||
      (op.mnemonic == "sqrt" && build.Allows(BuildOption::kApproximateRoot));
  return {plain && CanFuse(op) && build.Allows(BuildOption::kFmad),
          CanFlush(op) && build.Allows(BuildOption::kFtz), plain && rough && op.type == Type::kF32};
}

Leeway LeewayOf(const Op& op, const Build& build) {
  Leeway most;
  for (const std::string& spelling : op.SpellingsIn(*build.language)) {
    const Leeway one = LeewayOf(op, build, spelling);
    most = {most.fuse || one.fuse, most.flush || one.flush, most.approximate || one.approximate};
  }
  return most;
}

}  // namespace warpsmith::ir
