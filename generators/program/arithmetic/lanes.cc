// Values that share a register: packing them, taking one out, and replacing one in place.

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith::generators {
namespace {

ir::Type AnyTypeOf(int bits, Random& random) {
  if (bits == 8) return random.Pick({ir::Type::kU8, ir::Type::kS8});
  if (bits == 32)
    return random.Pick({ir::Type::kU32, ir::Type::kU32, ir::Type::kF32, ir::Type::kF16x2});
  return random.Pick({ir::Type::kU16, ir::Type::kU16, ir::Type::kF16, ir::Type::kBf16,
                      ir::Type::kE4m3x2, ir::Type::kE5m2x2});
}

// What a conversion gives, from a value that is there or a fresh one.
ir::Operand Converted(Builder& builder, int bits) {
  const ir::Op* op = nullptr;
  const std::span<const ir::Op> casts = ir::OpTable::Get().InGroup(ir::Group::kCast);
  const ir::Type type = AnyTypeOf(bits, builder.random());
  for (int attempt = 0; attempt < 400 && op == nullptr; ++attempt) {
    const ir::Op& one = builder.random().Pick(casts);
    if (one.result == type && one.type == ir::Type::kF32 && builder.swarm().Allows(one)) op = &one;
  }
  if (op == nullptr) return {LoadVariable(builder, type)};
  std::vector<ir::Operand> sources(op->arity());
  for (int i = 0; i < op->arity(); ++i) sources[i] = ScalarOperand(builder, op->operands[i]);
  return Compute(builder, op->name, std::move(sources));
}

// Any value of that width, whatever its type, or a narrower one that is widened.
ir::Operand LaneValue(Builder& builder, int bits) {
  Random& random = builder.random();
  if (bits > 8 && random.Percent(bits == 32 ? 45 : 10)) {
    const char* sign = random.Pick({"u", "u", "s"});
    return Compute(builder, Cat("cvt.", sign, bits, ".", sign, bits / 2),
                   {LaneValue(builder, bits / 2)});
  }
  const auto chosen = builder.Choose(
      [&](const Candidate& one) { return Bits(one.type) == bits && one.depth >= builder.depth(); });
  if (chosen && random.Percent(50)) return RandomElement(builder, *chosen);
  return random.Percent(50) ? Converted(builder, bits)
                            : ir::Operand{LoadVariable(builder, AnyTypeOf(bits, random))};
}

const ir::Op* Packing(int lane_bits, Random& random) {
  return ir::OpTable::Get().Find(
      lane_bits == 32 ? "pack.b64.b32"
                      : random.Pick({"pack.b32.b16", "pack.b32.b16", "pack.or.b32.b16"}));
}

ir::Operand Unpack(Builder& builder, const ir::Operand& whole, bool upper, ir::Type type) {
  const int bits = Bits(type);
  const ir::Operand lane =
      Compute(builder, Cat(upper ? "unpack.hi.b" : "unpack.lo.b", bits, ".b", 2 * bits), {whole});
  builder.program().variables[lane.variable].type = VariableType(type);
  return lane;
}

// The second lane may be the first again, or zero.
ir::ApplyStmt Pair(Builder& builder, int lane_bits) {
  Random& random = builder.random();
  const ir::Operand first = LaneValue(builder, lane_bits);
  ir::Operand second = random.Percent(50) ? first : ir::Operand::Constant(0);
  if (random.Percent(50)) second = LaneValue(builder, lane_bits);
  ir::ApplyStmt pack{.op = Packing(lane_bits, random), .sources = {first, second}};
  if (random.Percent(20)) std::swap(pack.sources[0], pack.sources[1]);
  return pack;
}

ir::ApplyStmt WithOneLaneReplaced(Builder& builder, const ir::Operand& whole, bool upper) {
  const int lane_bits = Bits(builder.TypeOf(whole)) / 2;
  const ir::Operand fresh = LaneValue(builder, lane_bits);
  const ir::Operand kept = Unpack(builder, whole, !upper, ir::UnsignedType(lane_bits));
  return {.op = Packing(lane_bits, builder.random()),
          .sources = {upper ? kept : fresh, upper ? fresh : kept}};
}

// The same lanes of each, as an unrolled loop over a fragment does it.
void ReplaceLanes(Builder& builder, const std::vector<ir::Operand>& registers) {
  const bool both = builder.random().Percent(35);
  const bool upper = builder.random().Percent(60);
  for (const ir::Operand& whole : registers) {
    ir::ApplyStmt pack = both ? Pair(builder, Bits(builder.TypeOf(whole)) / 2)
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
  const auto wide = builder.Choose([&](const Candidate& one) {
    return Bits(one.type) >= 32 &&
           (!in_place || (one.writable() && one.tainted && IsInteger(one.type) &&
                          one.depth < std::max(builder.depth(), 1)));
  });
  if (!wide || (!in_place && random.Percent(50))) {
    AddWithTarget(builder, Pair(builder, random.Pick({16, 16, 32})));
    return;
  }
  const ir::Operand whole = RandomElement(builder, *wide);
  if (in_place) {
    ReplaceLanes(builder, {whole});
    return;
  }
  const bool upper = random.Percent(60);
  Unpack(builder, whole, upper, AnyTypeOf(Bits(builder.TypeOf(whole)) / 2, random));
}

void AddWideRegisters(Builder& builder) {
  const ir::Type type = builder.random().Pick({ir::Type::kU64, ir::Type::kU64, ir::Type::kU32});
  for (int count = builder.random().Pick({1, 2, 3, 4, 4, 6}); count > 0; --count)
    builder.wide_registers.push_back({builder.NewVariable(type, 1, true)});
  if (builder.random().Percent(50)) ReplaceLanes(builder, builder.wide_registers);
}

}  // namespace warpsmith::generators
