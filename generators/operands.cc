#include "generators/operands.h"

#include <algorithm>
#include <cstdlib>

#include "generators/edge_values.h"
#include "generators/memory.h"
#include "ir/op_table.h"
#include "ir/text.h"

namespace warpsmith {
namespace {

constexpr int kMostParameters = 12;

Operand UniformOperand(Builder& builder, Type type) {
  const auto is_parameter = [](const Variable& variable) {
    return variable.role == Variable::kParameter;
  };
  const bool can_be_parameter =
      Lanes(type) == 1 && Bits(type) >= (IsFloat(type) ? 32 : 16) &&
      std::ranges::count_if(builder.program().variables, is_parameter) < kMostParameters;
  if (can_be_parameter && builder.random().Percent(70))
    return {builder.NewVariable(type, 1, false, Variable::kParameter)};
  return {LoadVariable(builder, type, 1, true)};
}

// The thread's number, or one that is uniform within a warp or a block.
Operand ThreadOperand(Builder& builder) {
  if (builder.program().blocks > 1 && builder.random().Percent(40))
    return {builder.NewVariable(Type::kU32, 1, false, Variable::kBlockId)};
  const Operand thread{builder.NewVariable(Type::kU32, 1, false, Variable::kThreadId)};
  if (builder.random().Percent(60)) return thread;
  const Operand warp{builder.NewVariable(Type::kU32)};
  builder.Add({.op = OpTable::Get().Find("shr.u32"),
               .target = warp,
               .sources = {thread, Operand::Constant(5)}});
  return warp;
}

// The operands of a recent comparison. A compiler that has seen that one may think it knows the
// next.
std::optional<std::pair<Operand, Operand>> ComparedBefore(Builder& builder) {
  const std::vector<Statement>& history = builder.history();
  for (auto earlier = history.rbegin(); earlier != history.rend(); ++earlier) {
    if (earlier->op->mnemonic != "setp" || earlier->sources[0].is_constant() ||
        builder.facts(earlier->target.variable).tainted ||
        !Accepts(earlier->op->type, builder.TypeOf(earlier->sources[0])) ||
        builder.random().Percent(25))
      continue;
    Operand right = earlier->sources[1];
    if (right.is_constant() && builder.random().Percent(30))
      right.constant =
          (right.constant + builder.random().Pick({-1, 1})) & LowMask(Bits(earlier->op->type));
    return std::pair(earlier->sources[0], right);
  }
  return std::nullopt;
}

Operand Comparison(Builder& builder) {
  Random& random = builder.random();
  const auto comparable = [&](const Variable& variable, const Builder::Facts& facts) {
    return !facts.tainted && Lanes(variable.type) == 1 && Bits(variable.type) >= 16 &&
           (builder.swarm().target.arch.number >= 90 || variable.type != Type::kBf16);
  };
  const auto before =
      random.Percent(builder.depth() > 0 ? 35 : 15) ? ComparedBefore(builder) : std::nullopt;
  Operand left;
  if (before) {
    left = before->first;
  } else if (random.Percent(20)) {
    left = UniformOperand(builder, Type::kS32);
  } else if (const auto chosen = builder.Choose(comparable); chosen && random.Percent(85)) {
    left = RandomElement(builder, *chosen);
  } else {
    left = ScalarOperand(builder, Type::kS32, true);
  }
  Type type = builder.TypeOf(left);
  if (IsInteger(type))
    type = random.Percent(50) ? SignedType(Bits(type)) : UnsignedType(Bits(type));
  const char* relation = IsFloat(type) && random.Percent(30)
                             ? random.Pick({"ltu", "geu", "neu", "num"})
                             : random.Pick({"lt", "lt", "gt", "gt", "le", "ge", "eq", "ne"});
  Operand right;
  if (before) {
    right = before->second;
  } else {
    right = random.Percent(50) ? Operand::Constant(random.Percent(30) ? 0 : EdgeValue(type, random))
                               : ScalarOperand(builder, type, true);
  }
  const Operand predicate{builder.NewVariable(Type::kPred)};
  builder.Add({.op = OpTable::Get().Find(Cat("setp.", relation, ".", Name(type))),
               .target = predicate,
               .sources = {left, right}});
  return predicate;
}

bool IsBitCount(const Op& op, int position) {
  return op.group == Group::kBit && position > 0 && op.operands[position] == Type::kU32;
}

}  // namespace

Operand Contiguous(int variable, int count) {
  return {.variable = variable, .strides = count > 1 ? std::vector{1} : std::vector<int>{}};
}

Operand RandomElement(Builder& builder, int variable) {
  const int size = builder.program().variables[variable].size;
  return size == 1 ? Operand{variable} : RandomView(builder, variable, {});
}

Operand RandomView(Builder& builder, int variable, const std::vector<int>& shape) {
  Random& random = builder.random();
  const int size = builder.program().variables[variable].size;
  const int elements = Statement{.shape = shape}.elements();
  const int rank = static_cast<int>(shape.size());
  Operand view{.variable = variable, .strides = std::vector<int>(rank)};
  const bool transposed = random.Percent(30);
  int stride = 2 * elements - 1 <= size && random.Percent(40) ? 2 : 1;
  int span = 0;
  int reversed_span = 0;
  for (int i = 0; i < rank; ++i) {
    const int dimension = transposed ? i : rank - 1 - i;
    const bool reversed = random.Percent(10);
    view.strides[dimension] = reversed ? -stride : stride;
    span += stride * (shape[dimension] - 1);
    if (reversed) reversed_span += stride * (shape[dimension] - 1);
    stride *= shape[dimension];
  }
  int slack = size - 1 - span;
  if (slack > 0 && builder.Has(kTensors) && elements <= 4 && random.Percent(12)) {
    const int step = slack >= elements ? elements : 1;
    view.start = RunTimeIndex(builder, std::min(1 + (slack / step), random.Between(2, 8)), step);
    slack -= view.start.highest();
  }
  view.start.offset = reversed_span + random.Below(slack + 1);
  return view;
}

Operand ScalarOperand(Builder& builder, Type type, bool untainted) {
  Random& random = builder.random();
  const bool bit_cast = !untainted && random.Percent(6);
  const auto chosen = builder.Choose([&](const Variable& variable, const Builder::Facts& facts) {
    if (untainted && facts.tainted) return false;
    return bit_cast ? Bits(variable.type) == Bits(type) : Accepts(type, variable.type);
  });
  if (type == Type::kPred)
    return chosen && random.Percent(60) ? RandomElement(builder, *chosen) : Comparison(builder);
  if (random.Percent(builder.swarm().uniform_percent / 2)) return UniformOperand(builder, type);
  if (chosen && random.Percent(82)) return RandomElement(builder, *chosen);
  if (Accepts(type, Type::kU32) && random.Percent(8)) return ThreadOperand(builder);
  return random.Percent(builder.swarm().uniform_percent) ? UniformOperand(builder, type)
                                                         : Operand{LoadVariable(builder, type)};
}

Operand OperandFor(Builder& builder, const Op& op, int position) {
  Random& random = builder.random();
  const Type type = op.operands[position];
  if (position == op.literal_operand) return Operand::Constant(random.Below(256));
  if (IsBitCount(op, position) && random.Percent(70)) {
    const int bits = Bits(op.type);
    return Operand::Constant(random.Percent(50) ? random.Below(bits + 2)
                                                : random.Pick({1, 8, 16, 24, bits / 2, bits - 1}));
  }
  if (random.Percent(type == Type::kPred ? 2 : builder.swarm().constant_percent)) {
    return Operand::Constant(EdgeValue(type, random));
  }
  return ScalarOperand(builder, type);
}

Index RunTimeIndex(Builder& builder, int count, int step) {
  auto variable = builder.Choose([](const Variable& candidate, const Builder::Facts& facts) {
    return !facts.tainted && candidate.size == 1 && Accepts(Type::kU32, candidate.type);
  });
  if (!variable || builder.random().Percent(30)) {
    variable = builder.random().Percent(40) ? UniformOperand(builder, Type::kU32).variable
                                            : LoadVariable(builder, Type::kU32);
  }
  builder.facts(*variable).used = true;
  return {.variable = *variable, .count = count, .step = step};
}

Index UniformIndex(Builder& builder, int count) {
  const int parameter = builder.NewVariable(Type::kU32, 1, false, Variable::kParameter);
  builder.facts(parameter).used = true;
  return {.variable = parameter, .count = count, .step = 1};
}

Guard Condition(Builder& builder) {
  const Operand predicate = ScalarOperand(builder, Type::kPred, true);
  return {predicate, builder.random().Percent(35)};
}

std::optional<Guard> MaybeGuard(Builder& builder) {
  if (!builder.Has(kBranches) || !builder.random().Percent(builder.swarm().guard_percent))
    return std::nullopt;
  return Condition(builder);
}

}  // namespace warpsmith
