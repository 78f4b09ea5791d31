#include "ir/ops/leeway.h"

#include <algorithm>
#include <array>

#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith::ir {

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
    return IsOneOf(type, {Type::kF32, Type::kBf16, Type::kUe8m0}) ||
           (type == Type::kF64 && op.group == Group::kCast && IsFloat(op.result));
  };
  return std::ranges::any_of(op.operands, reaches_f32);
}

bool IsUnrounded(const Op& op) {
  return IsFloat(op.type) && IsOneOf(op.mnemonic, {"add", "sub", "mul"}) &&
         !op.name.substr(op.mnemonic.size()).starts_with(".r");
}

const Op* Rounded(const Op& op) {
  if (!IsUnrounded(op)) return &op;
  return OpTable::Get().Find(Cat(op.mnemonic, ".rn", op.name.substr(op.mnemonic.size())));
}

Leeway LeewayOf(const Op& op, const Build& build, std::string_view spelling) {
  if (build.options == 0) return {};
  if (!build.has_front_end() || spelling.empty())
    return {.fuse = build.Allows(BuildOption::kFmad) && IsUnrounded(op)};
  // CUDA never fuses or approximates an intrinsic that names its rounding.
  const bool plain =
      std::ranges::none_of(std::array{"_rn(", "_rz(", "_rd(", "_ru("},
                           [&](const char* suffix) { return Contains(spelling, suffix); });
  const bool rough =
      (IsOneOf(op.mnemonic, {"div", "rcp"}) && build.Allows(BuildOption::kApproximateDivision)) ||
      (op.mnemonic == "sqrt" && build.Allows(BuildOption::kApproximateRoot));
  return {plain && CanFuse(op) && build.Allows(BuildOption::kFmad),
          CanFlush(op) && build.Allows(BuildOption::kFtz), plain && rough && op.type == Type::kF32};
}

Leeway LeewayOf(const Op& op, const Build& build) {
  Leeway most = LeewayOf(op, build, "");
  for (const std::string& spelling : op.SpellingsIn(*build.language)) {
    const Leeway one = LeewayOf(op, build, spelling);
    most = {most.fuse || one.fuse, most.flush || one.flush, most.approximate || one.approximate};
  }
  return most;
}

}  // namespace warpsmith::ir
