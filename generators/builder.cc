#include "generators/builder.h"

#include <utility>

namespace warpsmith {

Builder::Builder(Random& random, Swarm swarm, Features features)
    : random_(random), swarm_(std::move(swarm)), features_(features) {}

int Builder::NewVariable(Type type, int size, bool tainted, Variable::Role role) {
  if (size > 1 && type != Type::kPred && random_.Percent(8)) role = Variable::kLocal;
  facts_.push_back({.tainted = tainted, .depth = depth()});
  return program_.AddVariable(type, size, role);
}

std::optional<int> Builder::Choose(const Filter& filter) {
  std::vector<int> candidates;
  for (int variable = static_cast<int>(facts_.size()) - 1; variable >= 0; --variable) {
    if (!facts_[variable].visible || !filter(program_.variables[variable], facts_[variable]))
      continue;
    if (random_.Percent(facts_[variable].used ? 20 : 60)) return variable;
    candidates.push_back(variable);
  }
  if (candidates.empty()) return std::nullopt;
  return random_.Pick(candidates);
}

bool Builder::Taints(const Operand& operand, Type type) const {
  if (operand.is_constant()) return false;
  const Type held = TypeOf(operand);
  return facts_[operand.variable].tainted || (IsFloat(held) && Element(held) != Element(type));
}

void Builder::Add(Statement statement) {
  statement.style = random_.Below(12);
  ForEachSource(statement, [&](const Operand& source) {
    if (!source.is_constant()) facts_[source.variable].used = true;
  });
  if (statement.has_target()) facts_[statement.target.variable].used = false;
  operations_ += statement.kind == Statement::kApply ? statement.elements() : 1;
  open_blocks_.back().push_back(std::move(statement));
}

Block Builder::CloseBlock() {
  Block block = std::move(open_blocks_.back());
  open_blocks_.pop_back();
  return block;
}

}  // namespace warpsmith
