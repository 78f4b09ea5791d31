// A program under construction: where the next statement goes, and which values it may use.
//
// A variable is tainted if it may hold open bits other than a whole NaN of its own type. Tainted
// values never steer a branch, an index or a memory access, and never flow into an untainted
// variable, so the emulator can always follow a generated program.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "generators/program/swarm.h"
#include "ir/program/features.h"
#include "ir/program/sharing.h"
#include "support/random.h"

namespace warpsmith::generators {

// What the builder knows of a variable.
struct Facts {
  bool tainted = false;
  bool used = false;
  bool visible = true;
  int depth = 0;  // Of the block that made it.
};
struct Candidate : ir::Variable, Facts {};

// Makes an op exact whatever the build's options. They reach neither into inline PTX nor to an
// instruction that names its rounding.
void TakeLeewayAway(ir::Statement& statement);

class Builder {
 public:
  Builder(Random& random, Swarm swarm, ir::Features features)
      : random_(random), swarm_(std::move(swarm)), features_(features) {}

  Random& random() { return random_; }
  const Swarm& swarm() const { return swarm_; }
  bool Has(ir::Feature feature) const { return features_[feature]; }
  ir::Program& program() { return program_; }
  ir::Type TypeOf(const ir::Operand& operand) const { return program_.Of(operand).type; }
  Facts& facts(int variable) { return facts_[variable]; }
  Candidate Describe(int variable) const {
    return {program_.variables[variable], facts_[variable]};
  }
  int depth() const { return static_cast<int>(open_blocks_.size()) - 1; }
  int operations() const { return operations_; }

  int NewVariable(ir::Type type, int size = 1, bool tainted = false,
                  ir::Variable::Role role = ir::Variable::kRegister);
  // A visible variable that passes `filter`, with a lean to the recent and the not yet used.
  std::optional<int> Choose(const std::function<bool(const Candidate&)>& filter);

  // Whether reading `operand` as a `type` may give open bits other than a whole NaN.
  bool Taints(const ir::Operand& operand, ir::Type type) const;

  // How often to draw an op beside others. Those that a front end spells are what it may get wrong.
  int WeightOf(const ir::Op& op) const {
    return op.SpellingsIn(*build.language).empty() ? 1 : build.language->weight_of_spelled_ops;
  }

  // Adds a statement in a random style, and marks what it reads as used.
  void Add(ir::Action action, std::optional<ir::Guard> guard = {});
  // The ops on scalars so far, oldest first.
  const std::vector<ir::ApplyStmt>& history() const { return history_; }
  void OpenBlock() { open_blocks_.emplace_back(); }
  ir::Block CloseBlock();

  // Whether `statement` can use its tile here with no race.
  bool MayUse(const ir::Statement& statement) const;

  ir::Company company = ir::Company::kBlock;  // Of the place where the next statement goes.
  bool in_call = false;
  ir::FeatureRequest request;
  ir::Build build;
  std::optional<int> readable_tile;         // An untainted tile that any load may read.
  std::vector<ir::Operand> wide_registers;  // Whose lanes are replaced together.
  std::vector<bool> tainted_tiles;
  std::vector<int> scratch_tiles;
  std::vector<int> pipeline_tiles;  // Of the pipelines whose blocks are open.

 private:
  Random& random_;
  Swarm swarm_;
  ir::Features features_;
  ir::Program program_;
  std::vector<Facts> facts_;
  std::vector<ir::Block> open_blocks_ = {{}};
  int operations_ = 0;
  std::vector<ir::ApplyStmt> history_;
  std::vector<ir::TileUse> since_barrier_;
};

}  // namespace warpsmith::generators
