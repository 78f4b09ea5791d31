#include "generators/program/swarm.h"

#include <algorithm>
#include <array>

#include "ir/ops/op_table.h"

namespace warpsmith {
namespace {

// Ops that join others in real code, and so come up more often than their share of the table.
constexpr std::array kGlue = {"add.s32",      "sub.s32",          "and.b32",     "or.b32",
                              "xor.b32",      "shl.b32",          "shr.u32",     "mul.lo.s32",
                              "selp.b32",     "setp.eq.s32",      "cvt.u32.u16", "cvt.u32.u16",
                              "pack.b32.b16", "unpack.hi.b16.b32"};

constexpr std::array kPalette = {
    Type::kU32,  Type::kS32,  Type::kU32,   Type::kS32,    Type::kU16,    Type::kS16,
    Type::kU16,  Type::kS16,  Type::kU64,   Type::kS64,    Type::kU8,     Type::kS8,
    Type::kF32,  Type::kF32,  Type::kF16,   Type::kF16,    Type::kBf16,   Type::kF64,
    Type::kE4m3, Type::kE5m2, Type::kF16x2, Type::kBf16x2, Type::kE4m3x2, Type::kE5m2x2};

}  // namespace

bool IsSlowToCompile(const Op& op) {
  return op.mnemonic == "div" || op.mnemonic == "rem" || op.mnemonic == "sqrt" ||
         op.mnemonic == "rcp";
}

bool Accepts(Type wanted, Type held) {
  return wanted == held || (IsInteger(wanted) && IsInteger(held) && Bits(wanted) == Bits(held));
}

bool Swarm::Likes(Type type) const {
  return type == Type::kPred ||
         std::ranges::any_of(types, [&](Type liked) { return Accepts(type, liked); });
}

bool Swarm::CanWrite(const Op& op) const {
  const auto is_narrow = [](Type type) { return IsFloat(type) && Element(type) >= Type::kE2m3; };
  return op.BuildsWith(target) &&
         (narrow_types || !(is_narrow(op.result) || std::ranges::any_of(op.operands, is_narrow)));
}

Swarm Swarm::Draw(const Build& target, bool narrow_types, Random& random) {
  const OpTable& table = OpTable::Get();
  Swarm swarm{.target = target, .narrow_types = narrow_types};
  for (int count = random.Between(1, 4); count > 0; --count)
    swarm.types.push_back(random.Pick(kPalette));
  // Starting from a form that takes a chosen type keeps rows and types in step.
  const int rows = random.Between(3, 12);
  for (int attempt = 0; std::ssize(swarm.rows) < rows; ++attempt) {
    const Op& op = random.Pick(table.InRow(random.Below(table.rows())));
    const bool fits = swarm.Likes(op.type) || swarm.Likes(op.result) || attempt > 200;
    if (swarm.Allows(op) && fits && (!IsSlowToCompile(op) || random.Percent(30)))
      swarm.rows.push_back(op.row);
  }
  for (const char* name : kGlue) {
    if (random.Percent(20)) swarm.rows.push_back(table.Find(name)->row);
  }
  for (int count = random.Between(1, 3); count > 0; --count) {
    using enum Cooperation;
    swarm.cooperation.push_back(
        random.Pick({kWarp, kWarp, kWarp, kWarp, kBlockVote, kExchange, kExchange, kAtomic, kAtomic,
                     kAsyncLoad, kMatrixMove, kMma, kWgmma}));
  }
  swarm.constant_percent = random.Pick({10, 25, 40, 55});
  swarm.uniform_percent = random.Pick({0, 0, 5, 5, 15, 15, 50, 100});
  swarm.guard_percent = random.Pick({0, 5, 20});
  swarm.idiom_percent = random.Pick({0, 5, 20});
  swarm.lane_percent = random.Pick({0, 0, 0, 0, 10, 45});
  swarm.plain_percent = random.Pick({0, 15, 50});
  swarm.echo_percent = random.Pick({0, 5, 20});
  swarm.predicate_percent = random.Pick({0, 0, 0, 3, 12});
  swarm.ladder_percent = random.Pick({0, 10, 40});
  swarm.longest_arm = random.Pick({5, 5, 5, 12, 24});
  return swarm;
}

}  // namespace warpsmith
