#include "generators/program/arithmetic/predicates.h"

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"

namespace warpsmith {
namespace {

using Predicates = std::vector<Operand>;

Predicates BitsOfAValue(Builder& builder, int count) {
  Random& random = builder.random();
  const Operand value = ScalarOperand(builder, Type::kU32, true);
  const int first = random.Pick({0, 0, 1, 8, 16, 32 - count});
  Predicates bits;
  for (int i = first; i < first + count; ++i) {
    const Operand mask = Operand::Constant(uint64_t{1} << i);
    const Operand bit = Compute(builder, "and.b32", {value, mask});
    const char* test = random.Pick({"setp.ne.u32", "setp.ne.u32", "setp.eq.u32"});
    bits.push_back(Compute(builder, test, {bit, random.Percent(80) ? Operand::Constant(0) : mask}));
  }
  return bits;
}

Predicates Conditions(Builder& builder, int count) {
  Predicates conditions(count);
  for (Operand& one : conditions) one = ScalarOperand(builder, Type::kPred, true);
  return conditions;
}

void Combine(Builder& builder, Predicates predicates) {
  Random& random = builder.random();
  for (size_t steps = predicates.size(); steps > 1; --steps) {
    Operand left = predicates.back();
    if (random.Percent(25)) left = Compute(builder, "not.pred", {left});
    const Operand right = predicates[steps - 2];
    const char* logic = random.Pick({"and.pred", "or.pred", "xor.pred"});
    predicates.push_back(Compute(builder, logic, {left, right}));
  }
}

// Each predicate chooses a bit, or guards its own step on one value.
void Gather(Builder& builder, const Predicates& predicates) {
  Random& random = builder.random();
  const Op* join = OpTable::Get().Find(random.Pick({"or.b32", "or.b32", "add.u32", "xor.b32"}));
  const bool by_guard = builder.Has(kBranches) && random.Percent(50);
  const Operand start =
      random.Percent(50) ? Operand::Constant(0) : ScalarOperand(builder, Type::kU32, true);
  const Operand mask = Compute(builder, "mov.u32", {start});
  int position = random.Pick({0, 0, 8, 16});
  for (const Operand& predicate : predicates) {
    ApplyStmt step{.op = join,
                   .target = mask,
                   .sources = {mask, Operand::Constant(uint64_t{1} << position++)}};
    std::optional<Guard> guard;
    if (by_guard) {
      guard = Guard{predicate, random.Percent(15)};
    } else {
      step.sources[1] =
          Compute(builder, "selp.u32", {step.sources[1], Operand::Constant(0), predicate});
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

}  // namespace warpsmith
