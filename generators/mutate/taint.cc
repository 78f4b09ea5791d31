#include "generators/mutate/taint.h"

#include "ir/ops/leeway.h"

namespace warpsmith::generators {
namespace {

class Taint {
 public:
  Taint(const ir::Program& program, const ir::Build& build)
      : program_(program),
        build_(build),
        tainted_(program.variables.size()),
        tiles_(program.tiles.size()) {
    while (std::exchange(grew_, false))
      ir::ForEachStatement(program.body,
                           [&](const ir::Statement& statement) { Spread(statement); });
  }

  int UsesIn(const ir::Statement& statement) const {
    const ir::Guard* condition = statement.condition();
    int uses = condition != nullptr && Has(condition->predicate) ? 1 : 0;
    ForEachIndex(statement, [&](const ir::Index& index) { uses += Has({index.variable}) ? 1 : 0; });
    if (!statement.Is<ir::CollectiveStmt, ir::AtomicStmt>() &&
        !statement.Addresses(ir::Space::kTile))
      return uses;
    for (const ir::Operand& source : statement.sources()) uses += Has(source) ? 1 : 0;
    return uses;
  }

 private:
  bool Has(const ir::Operand& view) const { return !view.is_constant() && tainted_[view.variable]; }

  // A float may be some NaN, whose bits are open once they are read as another type.
  bool Taints(const ir::Operand& view, ir::Type read_as) const {
    if (view.is_constant()) return false;
    const ir::Type held = program_.Of(view).type;
    return Has(view) || (IsFloat(held) && Element(held) != Element(read_as));
  }

  void Spread(const ir::Statement& statement) {
    const ir::Op* op = statement.op();
    bool taints = statement.tile() != nullptr && tiles_[*statement.tile()];
    if (op != nullptr) {
      taints = op->certainty == ir::Certainty::kMayBeOpen ||
               (statement.style != ir::kInlinePtxStyle && LeewayOf(*op, build_).any());
    }
    for (size_t i = 0; i < statement.sources().size(); ++i)
      taints = taints ||
               Taints(statement.sources()[i], op != nullptr ? op->operands[i] : ir::Type::kB32);
    if (!taints) return;
    const auto mark = [&](std::vector<bool>& marks, int number) {
      grew_ = grew_ || !marks[number];
      marks[number] = true;
    };
    if (const ir::Operand* target = statement.target()) mark(tainted_, target->variable);
    if (statement.Addresses(ir::Space::kTile)) mark(tiles_, *statement.tile());
  }

  const ir::Program& program_;
  const ir::Build& build_;
  std::vector<bool> tainted_;
  std::vector<bool> tiles_;
  bool grew_ = true;
};

}  // namespace

int CountTaintedUses(const ir::Program& program, const ir::Build& build) {
  const Taint taint(program, build);
  int uses = 0;
  ir::ForEachStatement(program.body,
                       [&](const ir::Statement& statement) { uses += taint.UsesIn(statement); });
  return uses;
}

}  // namespace warpsmith::generators
