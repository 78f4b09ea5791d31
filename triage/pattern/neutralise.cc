#include "triage/pattern/neutralise.h"

#include <algorithm>
#include <span>

#include "ir/ops/hiding.h"
#include "ir/program/edit.h"
#include "ir/program/verify.h"
#include "support/text.h"
#include "triage/pattern/ptx_names.h"

namespace warpsmith::triage {
namespace {

// Hides, in place, the elements that `view` of `statement` touches.
ir::Block Hiding(const ir::Program& program, const ir::Statement& statement,
                 const ir::Operand& view) {
  const std::vector<int> touched = ElementsTouched(program, statement, view);
  ir::Block block;
  for (const int element : std::set(touched.begin(), touched.end())) {
    const ir::Operand one{view.variable, {element}};
    block.push_back({ir::ApplyStmt{{}, &ir::HideOp(Bits(program.Of(view).type)), one, {one}}});
  }
  return block;
}

ir::Block InBranches(const ir::Statement& statement, const ir::Guard& guard) {
  const auto branch = [&](ir::Action action, const ir::Operand& predicate) {
    const ir::Statement inner{std::move(action), {}, statement.style};
    return ir::Statement{ir::IfStmt{{predicate, guard.negated}, {ir::Block{inner}, {}}}};
  };
  const auto* apply = statement.As<ir::ApplyStmt>();
  if (guard.predicate.strides.empty() || apply == nullptr)
    return {branch(statement.action, guard.predicate)};
  ir::Block block;
  for (int step = 0; step < apply->elements(); ++step)
    block.push_back(branch(apply->At(step), ElementOf(guard.predicate, apply->shape, step)));
  return block;
}

ir::Block Edited(ir::Program& program, ir::Statement statement, std::span<const Site> sites) {
  ir::Block before;
  ir::Block after;
  bool branches = false;
  for (const Site& site : sites) {
    if (site.workaround == Workaround::kBranch) branches = true;
    if (site.workaround == Workaround::kHideSteps) statement.style = ir::kHiddenStepsStyle;
    if (site.workaround == Workaround::kHideResult)
      after = Hiding(program, statement, *statement.target());
    if (site.workaround != Workaround::kHideConstant) continue;
    ir::Operand& source = statement.sources()[site.operand];
    if (!source.is_constant() && program.Of(source).writable()) {
      std::ranges::move(Hiding(program, statement, source), std::back_inserter(before));
      continue;
    }
    const ir::Type type = VariableType(statement.op()->operands[site.operand]);
    const ir::Operand hidden{program.AddVariable(type)};
    before.push_back(
        {ir::ApplyStmt{{}, &ir::HideOp(Bits(type)), hidden, {std::exchange(source, hidden)}}});
  }
  std::ranges::move(
      branches && statement.guard ? InBranches(statement, *statement.guard) : ir::Block{statement},
      std::back_inserter(before));
  std::ranges::move(after, std::back_inserter(before));
  return before;
}

}  // namespace

bool CanEdit(const Flow& flow, const Site& site) {
  const FlowNode& node = flow[site.statement];
  const ir::Statement& statement = *node.statement;
  if (!statement.blocks().empty() || (statement.op() != nullptr && IsHiding(*statement.op())))
    return false;
  switch (site.workaround) {
    case Workaround::kBranch: return statement.guard.has_value();
    case Workaround::kHideSteps:
      return statement.op() != nullptr && HasSteps(*statement.op()) &&
             statement.style != ir::kHiddenStepsStyle;
    case Workaround::kHideResult: return statement.target() != nullptr;
    case Workaround::kHideConstant:
      if (node.constants[site.operand] == 0 ||
          (statement.op() == nullptr && (node.constants[site.operand] & kParameter) != 0))
        return false;
      return statement.op() != nullptr ? site.operand != statement.op()->literal_operand
                                       : !statement.sources()[site.operand].is_constant();
  }
  return false;
}

std::optional<ir::Case> Neutralised(const ir::Case& test, const std::set<Site>& sites) {
  const Flow flow = FlowOf(test.program);
  std::map<int, std::vector<Site>, std::greater<>> by_statement;  // Later ones keep their numbers.
  for (const Site& site : sites) {
    if (CanEdit(flow, site)) by_statement[site.statement].push_back(site);
  }
  ir::Case edited = test;
  for (const auto& [number, edits] : by_statement) {
    ir::Block block = Edited(edited.program, *flow[number].statement, edits);
    edited = Replaced(std::move(edited), number, std::move(block));
  }
  return Verify(edited).ok() ? std::optional(std::move(edited)) : std::nullopt;
}

std::string Describe(const Flow& flow, const Site& site) {
  constexpr std::string_view kHow = " with a zero that the compiler cannot know";
  const std::string& own = flow[site.statement].label;
  std::string label = PtxNameOf(own);
  if (const auto alike = std::ranges::count(flow, own, &FlowNode::label); alike > 1) {
    const auto place =
        std::ranges::count(std::span(flow).first(site.statement + 1), own, &FlowNode::label);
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

}  // namespace warpsmith::triage
