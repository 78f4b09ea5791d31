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

namespace warpsmith {

class Builder {
 public:
  struct Facts {
    bool tainted = false;
    bool used = false;
    bool visible = true;
    int depth = 0;  // Of the block that made it.
  };
  using Filter = std::function<bool(const Variable&, const Facts&)>;

  Builder(Random& random, Swarm swarm, Features features);

  Random& random() { return random_; }
  const Swarm& swarm() const { return swarm_; }
  bool Has(Feature feature) const { return features_[feature]; }
  Program& program() { return program_; }
  Type TypeOf(const Operand& operand) const { return program_.Of(operand).type; }
  Facts& facts(int variable) { return facts_[variable]; }
  int depth() const { return static_cast<int>(open_blocks_.size()) - 1; }
  int operations() const { return operations_; }

  int NewVariable(Type type, int size = 1, bool tainted = false,
                  Variable::Role role = Variable::kRegister);
  // A visible variable that passes `filter`, with a lean to the recent and the not yet used.
  std::optional<int> Choose(const Filter& filter);

  // Whether reading `operand` as a `type` may give open bits other than a whole NaN.
  bool Taints(const Operand& operand, Type type) const;

  // How often to draw an op beside others. Those that a front end spells are what it may get wrong.
  int WeightOf(const Op& op) const {
    return op.SpellingsIn(*build.language).empty() ? 1 : build.language->weight_of_spelled_ops;
  }

  // Adds a statement in a random style, and marks what it reads as used.
  void Add(Action action, std::optional<Guard> guard = {});
  // The ops on scalars so far, oldest first.
  const std::vector<ApplyStmt>& history() const { return history_; }
  void OpenBlock() { open_blocks_.emplace_back(); }
  Block CloseBlock();

  // Whether `statement` can use its tile here with no race.
  bool MayUse(const Statement& statement) const;

  Company company = Company::kBlock;  // Of the place where the next statement goes.
  bool in_call = false;
  FeatureRequest request;
  Build build;
  std::optional<int> readable_tile;     // An untainted tile that any load may read.
  std::vector<Operand> wide_registers;  // Whose lanes are replaced together.
  std::vector<bool> tainted_tiles;
  std::vector<int> scratch_tiles;
  std::vector<int> pipeline_tiles;  // Of the pipelines whose blocks are open.

 private:
  Random& random_;
  Swarm swarm_;
  Features features_;
  Program program_;
  std::vector<Facts> facts_;
  std::vector<Block> open_blocks_ = {{}};
  int operations_ = 0;
  std::vector<ApplyStmt> history_;
  std::vector<TileUse> since_barrier_;
};

}  // namespace warpsmith
