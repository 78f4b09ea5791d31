// Logic on predicates, and their way into and out of the bits of an integer. A GPU has seven
// predicate registers, and instructions that move many at once.

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"

namespace warpsmith::generators {
namespace {

using Predicates = std::vector<ir::Operand>;

Predicates BitsOfAValue(Builder& builder, int count) {
  Random& random = builder.random();
  const ir::Operand value = ScalarOperand(builder, ir::Type::kU32, true);
  const int first = random.Pick({0, 0, 1, 8, 16, 32 - count});
  Predicates bits;
  for (int i = first; i < first + count; ++i) {
    const ir::Operand mask = ir::Operand::Constant(uint64_t{1} << i);
    const ir::Operand bit = Compute(builder, "and.b32", {value, mask});
    const char* test = random.Pick({"setp.ne.u32", "setp.ne.u32", "setp.eq.u32"});
    bits.push_back(
        Compute(builder, test, {bit, random.Percent(80) ? ir::Operand::Constant(0) : mask}));
  }
  return bits;
}

Predicates Conditions(Builder& builder, int count) {
  Predicates conditions(count);
  for (ir::Operand& one : conditions) one = ScalarOperand(builder, ir::Type::kPred, true);
  return conditions;
}

void Combine(Builder& builder, Predicates predicates) {
  Random& random = builder.random();
  for (size_t steps = predicates.size(); steps > 1; --steps) {
    ir::Operand left = predicates.back();
    if (random.Percent(25)) left = Compute(builder, "not.pred", {left});
    const ir::Operand right = predicates[steps - 2];
    const char* logic = random.Pick({"and.pred", "or.pred", "xor.pred"});
    predicates.push_back(Compute(builder, logic, {left, right}));
  }
}

// Each predicate chooses a bit, or guards its own step on one value.
void Gather(Builder& builder, const Predicates& predicates) {
  Random& random = builder.random();
  const ir::Op* join =
      ir::OpTable::Get().Find(random.Pick({"or.b32", "or.b32", "add.u32", "xor.b32"}));
  const bool by_guard = builder.Has(ir::kBranches) && random.Percent(50);
  const ir::Operand start =
      random.Percent(50) ? ir::Operand::Constant(0) : ScalarOperand(builder, ir::Type::kU32, true);
  const ir::Operand mask = Compute(builder, "mov.u32", {start});
  int position = random.Pick({0, 0, 8, 16});
  for (const ir::Operand& predicate : predicates) {
    ir::ApplyStmt step{.op = join,
                       .target = mask,
                       .sources = {mask, ir::Operand::Constant(uint64_t{1} << position++)}};
    std::optional<ir::Guard> guard;
    if (by_guard) {
      guard = ir::Guard{predicate, random.Percent(15)};
    } else {
      step.sources[1] =
          Compute(builder, "selp.u32", {step.sources[1], ir::Operand::Constant(0), predicate});
    }
    builder.Add(std::move(step), guard);
  }
}

}  // namespace

void AddPredicateLogic(Builder& builder) {
  Random& random = builder.random();
  const int count = random.Pick({2, 2, 3, 3, 4, 8, 10});
  const Predicates predicates = (random.Percent(40) ? BitsOfAValue : Conditions)(builder, count);
  const int use = random.Below(4);  // With 3 they stay live, for later guards and selects.
  if (use <= 1) Combine(builder, predicates);
  if (use == 1 || use == 2) Gather(builder, predicates);
}

}  // namespace warpsmith::generators
