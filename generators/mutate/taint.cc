#include "generators/mutate/taint.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "ir/ops/leeway.h"

namespace warpsmith::generators {
namespace {

absl::flat_hash_set<int> TaintedVariables(const ir::Program& program, const ir::Build& build) {
  absl::flat_hash_set<int> variables;
  absl::flat_hash_set<int> tiles;
  // A float may be some NaN, whose bits are open once they are read as another type.
  const auto is_tainted = [&](const ir::Operand& view, ir::Type read_as) {
    if (view.is_constant()) return false;
    const ir::Type held = program.Of(view).type;
    return variables.contains(view.variable) ||
           (IsFloat(held) && Element(held) != Element(read_as));
  };
  bool grew = true;
  const auto spread = [&](const ir::Statement& statement) {
    const ir::Op* op = statement.op();
    bool taints = statement.tile() != nullptr && tiles.contains(*statement.tile());
    if (op != nullptr) {
      taints =
          op->certainty == ir::Certainty::kMayBeOpen ||
          (statement.style == ir::kInlinePtxStyle ? LeewayOf(*op, build, "") : LeewayOf(*op, build))
              .any();
    }
    for (size_t i = 0; i < statement.sources().size() && !taints; ++i)
      taints = is_tainted(statement.sources()[i], op != nullptr ? op->operands[i] : ir::Type::kB32);
    if (!taints) return;
    if (const ir::Operand* target = statement.target())
      grew |= variables.insert(target->variable).second;
    if (statement.Addresses(ir::Space::kTile)) grew |= tiles.insert(*statement.tile()).second;
  };
  while (std::exchange(grew, false)) ir::ForEachStatement(program.body, spread);
  return variables;
}

}  // namespace

int CountTaintedUses(const ir::Program& program, const ir::Build& build) {
  const absl::flat_hash_set<int> tainted = TaintedVariables(program, build);
  int uses = 0;
  const auto count = [&](const auto& user) { uses += tainted.contains(user.variable) ? 1 : 0; };
  ir::ForEachStatement(program.body, [&](const ir::Statement& statement) {
    if (const ir::Guard* condition = statement.condition()) count(condition->predicate);
    ForEachIndex(statement, count);
    if (statement.Is<ir::CollectiveStmt, ir::AtomicStmt>() || statement.Addresses(ir::Space::kTile))
      std::ranges::for_each(statement.sources(), count);
  });
  return uses;
}

}  // namespace warpsmith::generators
