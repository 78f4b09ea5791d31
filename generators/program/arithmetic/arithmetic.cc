#include "generators/program/arithmetic/arithmetic.h"

#include <algorithm>

#include "generators/program/operands.h"
#include "ir/ops/leeway.h"
#include "ir/ops/op_table.h"

namespace warpsmith::generators {
namespace {

std::optional<int> OlderTarget(Builder& builder, const ir::ApplyStmt& apply, bool conditional,
                               bool tainted) {
  const auto fits = [&](const Candidate& one) {
    // Overwriting a value that nothing has read, on every path, would make it dead code.
    const bool survives =
        one.used || conditional || one.depth < builder.depth() || one.size > apply.elements();
    return one.writable() && Accepts(apply.op->result, one.type) && one.size >= apply.elements() &&
           (one.tainted || !tainted) && survives;
  };
  for (const ir::Operand& source : apply.sources) {
    if (!source.is_constant() && builder.random().Percent(40) &&
        fits(builder.Describe(source.variable))) {
      return source.variable;
    }
  }
  return builder.Choose([&](const Candidate& one) {
    return fits(one) && (conditional || builder.depth() == 0 || one.depth < builder.depth());
  });
}

}  // namespace

OpChoice ChooseOp(Builder& builder, ir::Type type,
                  const std::function<bool(const ir::Op&)>& filter) {
  Random& random = builder.random();
  const Swarm& swarm = builder.swarm();
  for (int attempt = 0; attempt < 12; ++attempt) {
    // The row comes first, so that a row of many forms is no likelier than a row of one.
    const std::span<const ir::Op> row = ir::OpTable::Get().InRow(random.Pick(swarm.rows));
    OpChoice best;
    int best_score = -1;
    for (int sample = 0; sample < std::min<int>(2 * static_cast<int>(row.size()), 24); ++sample) {
      const ir::Op& op = random.Pick(row);
      const int position = random.Below(op.arity());
      if (!swarm.Allows(op) || position == op.literal_operand ||
          !Accepts(op.operands[position], type))
        continue;
      if (filter && !filter(op)) continue;
      // Lean to the kernel's types, and to the plain forms that real code mostly has.
      const int score = random.Below(4) + (swarm.Likes(op.result) ? 2 : 0) +
                        std::min(builder.WeightOf(op) / 4, 3);
      if (score > best_score) {
        best = {&op, position};
        best_score = score;
      }
    }
    if (best.op != nullptr) return best;
  }
  return {};
}

ir::ApplyStmt ApplyTo(Builder& builder, const OpChoice& choice, const ir::Operand& value) {
  ir::ApplyStmt apply{.op = choice.op};
  for (int i = 0; i < choice.op->arity(); ++i)
    apply.sources.push_back(i == choice.position ? value : OperandFor(builder, *choice.op, i));
  return apply;
}

bool ResultIsTainted(const Builder& builder, const ir::ApplyStmt& apply) {
  bool tainted =
      apply.op->certainty == ir::Certainty::kMayBeOpen || LeewayOf(*apply.op, builder.build).any();
  for (int i = 0; i < apply.op->arity(); ++i)
    tainted = tainted || builder.Taints(apply.sources[i], apply.op->operands[i]);
  return tainted;
}

void AddWithTarget(Builder& builder, ir::ApplyStmt apply) {
  std::optional<ir::Guard> guard = MaybeGuard(builder);
  const bool tainted = ResultIsTainted(builder, apply);
  int reuse_percent = builder.depth() > 0 ? 55 : 8;
  if (guard) reuse_percent = 95;
  const auto older = builder.random().Percent(reuse_percent)
                         ? OlderTarget(builder, apply, guard.has_value(), tainted)
                         : std::nullopt;
  const int variable =
      older ? *older : builder.NewVariable(apply.op->result, apply.elements(), tainted);
  if (guard && guard->predicate.variable == variable && apply.elements() > 1) guard.reset();
  apply.target = apply.shape.empty() ? RandomElement(builder, variable)
                                     : RandomView(builder, variable, apply.shape);
  builder.Add(std::move(apply), guard);
}

ir::Operand AddWithNewTarget(Builder& builder, ir::ApplyStmt apply,
                             std::optional<ir::Guard> guard) {
  const int variable =
      builder.NewVariable(apply.op->result, apply.elements(), ResultIsTainted(builder, apply));
  const ir::Operand result = apply.target =
      apply.shape.empty() ? ir::Operand{variable} : Whole(variable);
  builder.Add(std::move(apply), std::move(guard));
  return result;
}

ir::Operand Compute(Builder& builder, std::string_view op, std::vector<ir::Operand> sources,
                    int count) {
  return AddWithNewTarget(builder,
                          {ShapeOf(count), ir::OpTable::Get().Find(op), {}, std::move(sources)});
}

std::optional<ir::Operand> ComputeAnyInteger(Builder& builder) {
  Random& random = builder.random();
  const ir::Type type = random.Percent(40) ? ir::Type::kS32 : random.Pick(builder.swarm().types);
  const OpChoice choice = ChooseOp(builder, type, [](const ir::Op& op) {
    return IsInteger(op.result) && Lanes(op.result) == 1 && Bits(op.result) >= 16;
  });
  if (choice.op == nullptr) return std::nullopt;
  ir::ApplyStmt apply{.op = choice.op};
  for (int i = 0; i < choice.op->arity(); ++i) {
    apply.sources.push_back(i == choice.position ? ScalarOperand(builder, type, true)
                                                 : OperandFor(builder, *choice.op, i));
  }
  if (ResultIsTainted(builder, apply)) return std::nullopt;
  return AddWithNewTarget(builder, std::move(apply));
}

void AddEcho(Builder& builder) {
  Random& random = builder.random();
  const std::vector<ir::ApplyStmt>& history = builder.history();
  if (history.empty()) return;
  const ir::ApplyStmt earlier =
      history.end()[-random.Between(1, std::min<int>(static_cast<int>(history.size()), 6))];
  ir::ApplyStmt echo{.op = earlier.op, .sources = earlier.sources};
  const std::span<const ir::Op> row = ir::OpTable::Get().InRow(earlier.op->row);
  for (int attempt = random.Percent(80) ? 40 : 0; attempt > 0 && echo.op == earlier.op; --attempt) {
    const ir::Op& other = random.Pick(row);
    if (builder.swarm().Allows(other) &&
        std::ranges::equal(other.operands, earlier.op->operands, Accepts))
      echo.op = &other;
  }
  if (echo.op->arity() > 1 && echo.op->operands[0] == echo.op->operands[1] && random.Percent(30))
    std::swap(echo.sources[0], echo.sources[1]);
  AddWithTarget(builder, std::move(echo));
}

void AddFoldedChain(Builder& builder) {
  Random& random = builder.random();
  const ir::Type start = random.Pick(builder.swarm().types);
  ir::Operand value = AddWithNewTarget(builder, MoveOf(start, {}, ConstantOperand(builder, start)));
  for (int steps = random.Between(1, 3); steps > 0; --steps) {
    const OpChoice choice = ChooseOp(builder, builder.TypeOf(value));
    if (choice.op == nullptr) return;
    ir::ApplyStmt apply{.op = choice.op};
    for (int i = 0; i < choice.op->arity(); ++i)
      apply.sources.push_back(i == choice.position ? value
                                                   : OperandFor(builder, *choice.op, i, 100));
    value = AddWithNewTarget(builder, std::move(apply));
  }
}

void AddScalarOp(Builder& builder) {
  Random& random = builder.random();
  auto variable =
      builder.Choose([](const Candidate& one) { return one.type != ir::Type::kPred || !one.used; });
  if (!variable || random.Percent(8))
    variable = FreshOperand(builder, random.Pick(builder.swarm().types)).variable;
  if (random.Percent(builder.swarm().known_percent / 2))
    variable = KnownValue(builder, 32).variable;
  const ir::Operand seed = RandomElement(builder, *variable);
  const ir::Type held = builder.TypeOf(seed);
  const bool bit_cast = held != ir::Type::kPred && random.Percent(builder.swarm().pun_percent);
  ir::Type type = held;
  if (bit_cast)
    type = IsFloat(held) ? ir::UnsignedType(Bits(held)) : random.Pick(builder.swarm().types);
  OpChoice choice = ChooseOp(builder, Bits(type) == Bits(held) ? type : held);
  if (choice.op == nullptr) choice = Bridge(builder, held);

  ir::ApplyStmt apply{.op = choice.op};
  for (int i = 0; i < choice.op->arity(); ++i) {
    const bool repeats = i != choice.op->literal_operand && Accepts(choice.op->operands[i], held) &&
                         random.Percent(builder.swarm().repeat_percent);
    apply.sources.push_back(i == choice.position || repeats ? seed
                                                            : OperandFor(builder, *choice.op, i));
  }
  AddWithTarget(builder, std::move(apply));
}

}  // namespace warpsmith::generators
