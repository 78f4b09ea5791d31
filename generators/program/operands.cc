#include "generators/program/operands.h"

#include <algorithm>

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/memory.h"
#include "ir/numeric/edge_values.h"
#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith::generators {
namespace {

constexpr int kMostParameters = 12;

ir::Operand UniformOperand(Builder& builder, ir::Type type) {
  const bool can_be_parameter =
      Lanes(type) == 1 && Bits(type) >= (IsFloat(type) ? 32 : 16) &&
      std::ranges::count(builder.program().variables, ir::Variable::kParameter,
                         &ir::Variable::role) < kMostParameters;
  if (can_be_parameter && builder.random().Percent(std::max(70, builder.swarm().uniform_percent)))
    return {builder.NewVariable(type, 1, false, ir::Variable::kParameter)};
  return {LoadVariable(builder, type, 1, true)};
}

// The thread's number, or one that is uniform within a warp or a block.
ir::Operand ThreadOperand(Builder& builder) {
  if (builder.program().blocks > 1 && builder.random().Percent(40))
    return {builder.NewVariable(ir::Type::kU32, 1, false, ir::Variable::kBlockId)};
  const ir::Operand thread{builder.NewVariable(ir::Type::kU32, 1, false, ir::Variable::kThreadId)};
  if (builder.random().Percent(60)) return thread;
  return Compute(builder, "shr.u32", {thread, ir::Operand::Constant(5)});
}

const char* AnyRelation(ir::Type type, Random& random) {
  return IsFloat(type) && random.Percent(30)
             ? random.Pick({"ltu", "geu", "neu", "num"})
             : random.Pick({"lt", "lt", "gt", "gt", "le", "ge", "eq", "ne"});
}

std::optional<ir::ApplyStmt> RecentComparison(Builder& builder) {
  const std::vector<ir::ApplyStmt>& history = builder.history();
  const auto earlier =
      std::find_if(history.rbegin(), history.rend(), [&](const ir::ApplyStmt& one) {
        return one.op->mnemonic == "setp" && one.op->arity() == 2 &&
               !builder.facts(one.target.variable).tainted && builder.random().Percent(75);
      });
  return earlier == history.rend() ? std::nullopt : std::optional(*earlier);
}

ir::ApplyStmt WithOneChange(const ir::ApplyStmt& earlier, Random& random) {
  ir::ApplyStmt compare{.sources = earlier.sources};
  ir::Type type = earlier.op->type;
  std::string relation = Split(earlier.op->name, '.')[1];
  ir::Operand& right = compare.sources[1];
  const int change = random.Below(5);
  if (change < 2 && IsInteger(type)) {
    type = (IsSigned(type) ? ir::UnsignedType : ir::SignedType)(Bits(type));
  } else if (change == 2 && right.is_constant()) {
    right.constant = (right.constant + random.Pick({-1, 1})) & LowMask(Bits(type));
  } else if (change == 2) {
    std::swap(compare.sources[0], right);
  } else {
    relation = AnyRelation(type, random);
  }
  compare.op = ir::OpTable::Get().Find(Cat("setp.", relation, ".", Name(type)));
  return compare;
}

// As `if (x & mask)`. Compilers fold such a test into the op, if nothing else reads its result.
std::optional<ir::ApplyStmt> TestForZero(Builder& builder) {
  const std::optional<ir::Operand> value = ComputeAnyInteger(builder);
  if (!value) return std::nullopt;
  const char* relation = builder.random().Pick({"eq", "eq", "ne", "ne", "lt", "gt"});
  const ir::Type type = ir::SignedType(Bits(builder.TypeOf(*value)));
  return ir::ApplyStmt{.op = ir::OpTable::Get().Find(Cat("setp.", relation, ".", Name(type))),
                       .sources = {*value, ir::Operand::Constant(0)}};
}

ir::ApplyStmt FreshComparison(Builder& builder) {
  Random& random = builder.random();
  if (random.Percent(25)) {
    if (std::optional<ir::ApplyStmt> test = TestForZero(builder)) return *std::move(test);
  }
  const auto comparable = [&](const Candidate& one) {
    return !one.tainted && Lanes(one.type) == 1 && Bits(one.type) >= 16 &&
           (builder.swarm().target.arch.Has(ir::Capability::kHopperArithmetic) ||
            one.type != ir::Type::kBf16);
  };
  ir::Operand left;
  if (random.Percent(std::max(20, builder.swarm().uniform_percent - 20))) {
    left = UniformOperand(builder, ir::Type::kS32);
  } else if (const auto chosen = builder.Choose(comparable); chosen && random.Percent(85)) {
    left = RandomElement(builder, *chosen);
  } else {
    left = ScalarOperand(builder, ir::Type::kS32, true);
  }
  ir::Type type = builder.TypeOf(left);
  if (IsInteger(type))
    type = random.Percent(50) ? ir::SignedType(Bits(type)) : ir::UnsignedType(Bits(type));
  const char* relation = AnyRelation(type, random);
  const ir::Operand right =
      random.Percent(50) ? ir::Operand::Constant(random.Percent(30) ? 0 : EdgeValue(type, random))
                         : ScalarOperand(builder, type, true);
  return {.op = ir::OpTable::Get().Find(Cat("setp.", relation, ".", Name(type))),
          .sources = {left, right}};
}

// What peepholes look for: 0, 1, -1 and -0, or a constant that the kernel has already.
uint64_t PlainConstant(Builder& builder, ir::Type type) {
  Random& random = builder.random();
  if (!builder.history().empty() && random.Percent(40)) {
    const ir::ApplyStmt& earlier = random.Pick(builder.history());
    const ir::Operand& source = random.Pick(earlier.sources);
    if (source.is_constant()) return source.constant & ValidBits(type);
  }
  if (!IsFloat(type))
    return InEveryLane(type, random.Pick({uint64_t{0}, uint64_t{1}, LowMask(LaneBits(type))}));
  if (LaneBits(type) < 16 || type == ir::Type::kTf32) return 0;
  const uint64_t magnitude = random.Pick({uint64_t{0}, Format(type).one()});
  return InEveryLane(type, magnitude | (random.Percent(35) ? Format(type).sign_bit() : 0));
}

bool IsBitCount(const ir::Op& op, int position) {
  return op.group == ir::Group::kBit && position > 0 && op.operands[position] == ir::Type::kU32;
}

ir::ApplyStmt AddWithNewPredicate(Builder& builder, ir::ApplyStmt compare) {
  compare.target = {builder.NewVariable(ir::Type::kPred)};
  builder.Add(compare);
  return compare;
}

}  // namespace

ir::ApplyStmt AddComparison(Builder& builder) {
  const std::optional<ir::ApplyStmt> earlier =
      builder.random().Percent(builder.depth() > 0 ? 45 : 15) ? RecentComparison(builder)
                                                              : std::nullopt;
  return earlier ? AddNearComparison(builder, *earlier)
                 : AddWithNewPredicate(builder, FreshComparison(builder));
}

ir::ApplyStmt AddNearComparison(Builder& builder, const ir::ApplyStmt& earlier) {
  return AddWithNewPredicate(builder, WithOneChange(earlier, builder.random()));
}

ir::Operand FreshOperand(Builder& builder, ir::Type type) {
  return builder.random().Percent(builder.swarm().uniform_percent)
             ? UniformOperand(builder, type)
             : ir::Operand{LoadVariable(builder, type)};
}

ir::Operand Contiguous(int variable, int count) {
  return count > 1 ? Whole(variable) : ir::Operand{variable};
}

ir::Operand RandomElement(Builder& builder, int variable) {
  const int size = builder.program().variables[variable].size;
  return size == 1 ? ir::Operand{variable} : RandomView(builder, variable, {});
}

ir::Operand RandomView(Builder& builder, int variable, const std::vector<int>& shape) {
  Random& random = builder.random();
  const int size = builder.program().variables[variable].size;
  const int elements = ir::ElementsIn(shape);
  const int rank = static_cast<int>(shape.size());
  ir::Operand view{.variable = variable, .strides = std::vector<int>(rank)};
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
  if (slack > 0 && builder.Has(ir::kTensors) && elements <= 4 && random.Percent(12)) {
    const int step = slack >= elements ? elements : 1;
    view.start = RunTimeIndex(builder, std::min(1 + (slack / step), random.Between(2, 8)), step);
    slack -= view.start.highest();
  }
  view.start.offset = reversed_span + random.Below(slack + 1);
  return view;
}

ir::Operand ScalarOperand(Builder& builder, ir::Type type, bool untainted) {
  Random& random = builder.random();
  const bool bit_cast = !untainted && random.Percent(builder.swarm().pun_percent);
  const auto chosen = builder.Choose([&](const Candidate& one) {
    if (untainted && one.tainted) return false;
    return bit_cast ? Bits(one.type) == Bits(type) : Accepts(type, one.type);
  });
  if (type == ir::Type::kPred)
    return chosen && random.Percent(45) ? RandomElement(builder, *chosen)
                                        : AddComparison(builder).target;
  if (IsInteger(type) && Lanes(type) == 1 && Bits(type) >= 16 &&
      random.Percent(builder.swarm().known_percent))
    return KnownValue(builder, Bits(type));
  if (random.Percent(std::min(builder.swarm().uniform_percent / 2, 25)))
    return UniformOperand(builder, type);
  if (chosen && random.Percent(82)) return RandomElement(builder, *chosen);
  if (Accepts(type, ir::Type::kU32) && random.Percent(8)) return ThreadOperand(builder);
  return FreshOperand(builder, type);
}

ir::Operand ConstantOperand(Builder& builder, ir::Type type) {
  Random& random = builder.random();
  return ir::Operand::Constant(random.Percent(builder.swarm().plain_percent)
                                   ? PlainConstant(builder, type)
                                   : EdgeValue(type, random));
}

ir::Operand OperandFor(Builder& builder, const ir::Op& op, int position,
                       std::optional<int> constant_percent) {
  Random& random = builder.random();
  const ir::Type type = op.operands[position];
  if (position == op.literal_operand) return ir::Operand::Constant(random.Below(256));
  if (IsBitCount(op, position) && random.Percent(70)) {
    const int bits = Bits(op.type);
    return ir::Operand::Constant(random.Percent(50)
                                     ? random.Below(bits + 2)
                                     : random.Pick({1, 8, 16, 24, bits / 2, bits - 1}));
  }
  if (random.Percent(constant_percent.value_or(
          type == ir::Type::kPred ? 2 : builder.swarm().constant_percent)))
    return ConstantOperand(builder, type);
  return ScalarOperand(builder, type);
}

ir::Index RunTimeIndex(Builder& builder, int count, int step) {
  auto variable = builder.Choose([](const Candidate& one) {
    return !one.tainted && one.size == 1 && Accepts(ir::Type::kU32, one.type);
  });
  if (!variable || builder.random().Percent(30)) {
    variable = builder.random().Percent(40) ? UniformOperand(builder, ir::Type::kU32).variable
                                            : LoadVariable(builder, ir::Type::kU32);
  }
  builder.facts(*variable).used = true;
  return {.variable = *variable, .count = count, .step = step};
}

ir::Index UniformIndex(Builder& builder, int count) {
  const int parameter = builder.NewVariable(ir::Type::kU32, 1, false, ir::Variable::kParameter);
  builder.facts(parameter).used = true;
  return {.variable = parameter, .count = count, .step = 1};
}

ir::Guard Condition(Builder& builder) {
  const ir::Operand predicate = ScalarOperand(builder, ir::Type::kPred, true);
  return {predicate, builder.random().Percent(35)};
}

std::optional<ir::Guard> MaybeGuard(Builder& builder) {
  if (!builder.Has(ir::kBranches) || !builder.random().Percent(builder.swarm().guard_percent))
    return std::nullopt;
  return Condition(builder);
}

}  // namespace warpsmith::generators
