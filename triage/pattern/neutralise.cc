#include "triage/pattern/neutralise.h"

#include <algorithm>
#include <span>

#include "ir/ops/hiding.h"
#include "ir/program/edit.h"
#include "ir/program/verify.h"
#include "support/text.h"

namespace warpsmith {
namespace {

// Hides, in place, the elements that `view` of `statement` touches.
Block Hiding(const Program& program, const Statement& statement, const Operand& view) {
  const std::vector<int> touched = ElementsTouched(program, statement, view);
  Block block;
  for (const int element : std::set(touched.begin(), touched.end())) {
    const Operand one{view.variable, {element}};
    block.push_back({ApplyStmt{{}, &HideOp(Bits(program.Of(view).type)), one, {one}}});
  }
  return block;
}

Block InBranches(const Statement& statement, const Guard& guard) {
  const auto branch = [&](Action action, const Operand& predicate) {
    const Statement inner{std::move(action), {}, statement.style};
    return Statement{IfStmt{{predicate, guard.negated}, {Block{inner}, {}}}};
  };
  const auto* apply = statement.As<ApplyStmt>();
  if (guard.predicate.strides.empty() || apply == nullptr)
    return {branch(statement.action, guard.predicate)};
  Block block;
  for (int step = 0; step < apply->elements(); ++step)
    block.push_back(branch(apply->At(step), ElementOf(guard.predicate, apply->shape, step)));
  return block;
}

Block Edited(Program& program, Statement statement, std::span<const Site> sites) {
  Block before;
  Block after;
  bool branches = false;
  for (const Site& site : sites) {
    if (site.workaround == Workaround::kBranch) branches = true;
    if (site.workaround == Workaround::kHideSteps) statement.style = kHiddenStepsStyle;
    if (site.workaround == Workaround::kHideResult)
      after = Hiding(program, statement, *statement.target());
    if (site.workaround != Workaround::kHideConstant) continue;
    Operand& source = statement.sources()[site.operand];
    if (!source.is_constant()) {
      std::ranges::move(Hiding(program, statement, source), std::back_inserter(before));
      continue;
    }
    const Type type = VariableType(statement.op()->operands[site.operand]);
    const Operand hidden{program.AddVariable(type)};
    before.push_back({ApplyStmt{{}, &HideOp(Bits(type)), hidden, {std::exchange(source, hidden)}}});
  }
  std::ranges::move(
      branches && statement.guard ? InBranches(statement, *statement.guard) : Block{statement},
      std::back_inserter(before));
  std::ranges::move(after, std::back_inserter(before));
  return before;
}

}  // namespace

bool CanEdit(const Flow& flow, const Site& site) {
  const FlowNode& node = flow[site.statement];
  const Statement& statement = *node.statement;
  if (!statement.blocks().empty() || (statement.op() != nullptr && IsHiding(*statement.op())))
    return false;
  switch (site.workaround) {
    case Workaround::kBranch: return statement.guard.has_value();
    case Workaround::kHideSteps:
      return statement.op() != nullptr && HasSteps(*statement.op()) &&
             statement.style != kHiddenStepsStyle;
    case Workaround::kHideResult: return statement.target() != nullptr;
    case Workaround::kHideConstant:
      if (node.constants[site.operand] == 0) return false;
      return statement.op() != nullptr ? site.operand != statement.op()->literal_operand
                                       : !statement.sources()[site.operand].is_constant();
  }
  return false;
}

std::optional<Case> Neutralised(const Case& test, const std::set<Site>& sites) {
  const Flow flow = FlowOf(test.program);
  std::map<int, std::vector<Site>, std::greater<>> by_statement;  // Later ones keep their numbers.
  for (const Site& site : sites) {
    if (CanEdit(flow, site)) by_statement[site.statement].push_back(site);
  }
  Case edited = test;
  for (const auto& [number, edits] : by_statement) {
    Block block = Edited(edited.program, *flow[number].statement, edits);
    edited = Replaced(std::move(edited), number, std::move(block));
  }
  return Verify(edited).ok() ? std::optional(std::move(edited)) : std::nullopt;
}

std::string Describe(const Flow& flow, const Site& site) {
  constexpr std::string_view kHow = " with a zero that the compiler cannot know";
  std::string label = flow[site.statement].label;
  if (const auto alike = std::ranges::count(flow, label, &FlowNode::label); alike > 1) {
    const auto place =
        std::ranges::count(std::span(flow).first(site.statement + 1), label, &FlowNode::label);
    label += Cat(" (", place, " of ", alike, ")");
  }
  switch (site.workaround) {
    case Workaround::kBranch: return Cat("branch around ", label, " in place of its guard");
    case Workaround::kHideSteps:
      return flow[site.statement].statement->op()->is_one_instruction()
                 ? Cat("write ", label, " out in 64-bit arithmetic")
                 : Cat("xor the values within ", label, kHow);
    case Workaround::kHideResult: return Cat("xor the result of ", label, kHow);
    case Workaround::kHideConstant:
      return Cat("xor operand ", site.operand + 1, " of ", label, kHow);
  }
  return "";
}

}  // namespace warpsmith
