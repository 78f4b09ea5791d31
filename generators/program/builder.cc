#include "generators/program/builder.h"

#include <algorithm>
#include <utility>

#include "ir/ops/leeway.h"
#include "ir/program/style.h"

namespace warpsmith::generators {

void TakeLeewayAway(ir::Statement& statement) {
  statement.style = ir::kInlinePtxStyle;
  const ir::Op*& op = statement.As<ir::ApplyStmt>()->op;
  op = Rounded(*op);
}

int Builder::NewVariable(ir::Type type, int size, bool tainted, ir::Variable::Role role) {
  if (size > 1 && type != ir::Type::kPred && random_.Percent(8)) role = ir::Variable::kLocal;
  facts_.push_back({.tainted = tainted, .depth = depth()});
  return program_.AddVariable(type, size, role);
}

std::optional<int> Builder::Choose(const std::function<bool(const Candidate&)>& filter) {
  std::vector<int> candidates;
  const bool is_far = swarm_.far_percent > 0 && random_.Percent(swarm_.far_percent);
  for (int variable = static_cast<int>(facts_.size()) - 1; variable >= 0; --variable) {
    if (!facts_[variable].visible || !filter(Describe(variable))) continue;
    if (!is_far && random_.Percent(facts_[variable].used ? 20 : 60)) return variable;
    candidates.push_back(variable);
  }
  if (candidates.empty()) return std::nullopt;
  return random_.Pick(candidates);
}

bool Builder::Taints(const ir::Operand& operand, ir::Type type) const {
  if (operand.is_constant()) return false;
  const ir::Type held = TypeOf(operand);
  return facts_[operand.variable].tainted || (IsFloat(held) && Element(held) != Element(type));
}

bool Builder::MayUse(const ir::Statement& statement) const {
  return std::ranges::all_of(OwnUses(program_, statement), [&](const ir::TileUse& use) {
    const auto races = [&](const ir::TileUse& earlier) {
      return BarrierBetween(earlier, use) != ir::Reach::kThread;
    };
    if ((use.writes || use.reach == ir::Reach::kCluster) &&
        std::ranges::count(pipeline_tiles, use.tile) > 0)
      return false;
    return company == ir::Company::kBlock || std::ranges::none_of(since_barrier_, races);
  });
}

void Builder::Add(ir::Action action, std::optional<ir::Guard> guard) {
  ir::Statement statement{std::move(action), std::move(guard)};
  auto* apply = statement.As<ir::ApplyStmt>();
  // Its last operand is a guard, so it must not be open.
  if (apply != nullptr && apply->op->ptx.find('@') != std::string::npos &&
      Taints(apply->sources.back(), ir::Type::kPred))
    apply->sources.back() = ir::Operand::Constant(1);
  // A kernel without the feature gets the same work one element at a time.
  if (apply != nullptr && apply->elements() > 1 &&
      !Has(apply->op->group == ir::Group::kCast ? ir::kCasts : ir::kTensors)) {
    for (int step = 0; step < apply->elements(); ++step) Add(apply->At(step), statement.guard);
    return;
  }
  statement.style = random_.Below(CountStyles(statement));
  if (!build.has_front_end() && statement.Is<ir::AccessStmt>() &&
      random_.Percent(swarm_.ordered_percent))
    statement.style += ir::AccessStyle::kFirstOrdered + (ir::kCommonStyles * random_.Below(3));
  if (build.language->has_layouts && statement.Is<ir::ApplyStmt, ir::AccessStmt>() &&
      random_.Percent(25))
    statement.style += ir::kCommonStyles * random_.Between(1, ir::LayoutStyle::kWays);
  if (build.language->always_links && statement.Is<ir::CallStmt>())
    statement.style += ir::kCommonStyles * random_.Below(4);
  if (build.language == &ir::kCudaLanguage && statement.Is<ir::LoadStmt>() && random_.Percent(20))
    statement.style += ir::kCommonStyles;
  if (apply != nullptr && !facts_[apply->target.variable].tainted &&
      LeewayOf(*apply->op, build).any())
    TakeLeewayAway(statement);
  std::ranges::copy(OwnUses(program_, statement), std::back_inserter(since_barrier_));
  if (company == ir::Company::kBlock) since_barrier_.clear();
  ForEachSource(statement, [&](const ir::Operand& source) {
    if (!source.is_constant()) facts_[source.variable].used = true;
  });
  if (const ir::Operand* target = statement.target()) facts_[target->variable].used = false;
  operations_ += apply != nullptr ? apply->elements() : 1;
  if (apply != nullptr && apply->shape.empty()) history_.push_back(*apply);
  open_blocks_.back().push_back(std::move(statement));
}

ir::Block Builder::CloseBlock() {
  ir::Block block = std::move(open_blocks_.back());
  open_blocks_.pop_back();
  return block;
}

}  // namespace warpsmith::generators
