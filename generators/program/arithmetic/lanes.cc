#include "generators/program/arithmetic/lanes.h"

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith {
namespace {

Type AnyTypeOf(int bits, Random& random) {
  if (bits == 8) return random.Pick({Type::kU8, Type::kS8});
  if (bits == 32) return random.Pick({Type::kU32, Type::kU32, Type::kF32, Type::kF16x2});
  return random.Pick(
      {Type::kU16, Type::kU16, Type::kF16, Type::kBf16, Type::kE4m3x2, Type::kE5m2x2});
}

// What a conversion gives, from a value that is there or a fresh one.
Operand Converted(Builder& builder, int bits) {
  const Op* op = nullptr;
  const std::span<const Op> casts = OpTable::Get().InGroup(Group::kCast);
  const Type type = AnyTypeOf(bits, builder.random());
  for (int attempt = 0; attempt < 400 && op == nullptr; ++attempt) {
    const Op& one = builder.random().Pick(casts);
    if (one.result == type && one.type == Type::kF32 && builder.swarm().Allows(one)) op = &one;
  }
  if (op == nullptr) return {LoadVariable(builder, type)};
  std::vector<Operand> sources(op->arity());
  for (int i = 0; i < op->arity(); ++i) sources[i] = ScalarOperand(builder, op->operands[i]);
  return Compute(builder, op->name, std::move(sources));
}

// Any value of that width, whatever its type, or a narrower one that is widened.
Operand LaneValue(Builder& builder, int bits) {
  Random& random = builder.random();
  if (bits > 8 && random.Percent(bits == 32 ? 45 : 10)) {
    const char* sign = random.Pick({"u", "u", "s"});
    return Compute(builder, Cat("cvt.", sign, bits, ".", sign, bits / 2),
                   {LaneValue(builder, bits / 2)});
  }
  const auto chosen = builder.Choose([&](const Variable& variable, const Builder::Facts& facts) {
    return Bits(variable.type) == bits && facts.depth >= builder.depth();
  });
  if (chosen && random.Percent(50)) return RandomElement(builder, *chosen);
  return random.Percent(50) ? Converted(builder, bits)
                            : Operand{LoadVariable(builder, AnyTypeOf(bits, random))};
}

const Op* Packing(int lane_bits, Random& random) {
  return OpTable::Get().Find(
      lane_bits == 32 ? "pack.b64.b32"
                      : random.Pick({"pack.b32.b16", "pack.b32.b16", "pack.or.b32.b16"}));
}

Operand Unpack(Builder& builder, const Operand& whole, bool upper, Type type) {
  const int bits = Bits(type);
  return Compute(builder, Cat(upper ? "unpack.hi.b" : "unpack.lo.b", bits, ".b", 2 * bits), {whole},
                 type);
}

// The second lane may be the first again, or zero.
ApplyStmt Pair(Builder& builder, int lane_bits) {
  Random& random = builder.random();
  const Operand first = LaneValue(builder, lane_bits);
  Operand second = random.Percent(50) ? first : Operand::Constant(0);
  if (random.Percent(50)) second = LaneValue(builder, lane_bits);
  ApplyStmt pack{.op = Packing(lane_bits, random), .sources = {first, second}};
  if (random.Percent(20)) std::swap(pack.sources[0], pack.sources[1]);
  return pack;
}

ApplyStmt WithOneLaneReplaced(Builder& builder, const Operand& whole, bool upper) {
  const int lane_bits = Bits(builder.TypeOf(whole)) / 2;
  const Operand fresh = LaneValue(builder, lane_bits);
  const Operand kept = Unpack(builder, whole, !upper, UnsignedType(lane_bits));
  return {.op = Packing(lane_bits, builder.random()),
          .sources = {upper ? kept : fresh, upper ? fresh : kept}};
}

// The same lanes of each, as an unrolled loop over a fragment does it.
void ReplaceLanes(Builder& builder, const std::vector<Operand>& registers) {
  const bool both = builder.random().Percent(35);
  const bool upper = builder.random().Percent(60);
  for (const Operand& whole : registers) {
    ApplyStmt pack = both ? Pair(builder, Bits(builder.TypeOf(whole)) / 2)
                          : WithOneLaneReplaced(builder, whole, upper);
    pack.target = whole;
    builder.Add(std::move(pack));
  }
}

}  // namespace

void AddLaneOp(Builder& builder) {
  Random& random = builder.random();
  const bool in_place = random.Percent(builder.depth() > 0 ? 80 : 25);
  if (in_place && !builder.wide_registers.empty() && random.Percent(40)) {
    ReplaceLanes(builder, builder.wide_registers);
    return;
  }
  const auto wide = builder.Choose([&](const Variable& variable, const Builder::Facts& facts) {
    return Bits(variable.type) >= 32 &&
           (!in_place || (variable.writable() && facts.tainted && IsInteger(variable.type) &&
                          facts.depth < std::max(builder.depth(), 1)));
  });
  if (!wide || (!in_place && random.Percent(50))) {
    AddWithTarget(builder, Pair(builder, random.Pick({16, 16, 32})));
    return;
  }
  const Operand whole = RandomElement(builder, *wide);
  if (in_place) {
    ReplaceLanes(builder, {whole});
    return;
  }
  const bool upper = random.Percent(60);
  Unpack(builder, whole, upper, AnyTypeOf(Bits(builder.TypeOf(whole)) / 2, random));
}

void AddWideRegisters(Builder& builder) {
  const Type type = builder.random().Pick({Type::kU64, Type::kU64, Type::kU32});
  for (int count = builder.random().Pick({1, 2, 3, 4, 4, 6}); count > 0; --count)
    builder.wide_registers.push_back({builder.NewVariable(type, 1, true)});
  if (builder.random().Percent(50)) ReplaceLanes(builder, builder.wide_registers);
}

}  // namespace warpsmith
