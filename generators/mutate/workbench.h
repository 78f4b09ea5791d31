// A program under mutation, and the moves that the mutators are made of. Statements go by their
// numbers in program order. A move may leave the program invalid, and is then taken back.
#pragma once

#include <functional>
#include <optional>

#include "generators/program/swarm.h"
#include "ir/program/program.h"

namespace warpsmith::generators {

class Workbench {
 public:
  // New ops are those that `swarm` allows.
  Workbench(ir::Program& program, const Swarm& swarm, Random& random)
      : program_(program), swarm_(swarm), random_(random) {}

  ir::Program& program() { return program_; }
  Random& random() { return random_; }
  ir::Type TypeOf(const ir::Operand& view) const { return program_.Of(view).type; }
  // Good until statements come or go.
  std::vector<ir::Statement*> Statements();

  // One that passes, with each kind of op as likely as any other, so that the rare get their turn.
  std::optional<int> PickStatement(const std::function<bool(const ir::Statement&)>& filter);
  // From any row of the table. Null if it finds none.
  const ir::Op* PickOp(const std::function<bool(const ir::Op&)>& filter);
  // One element of what the statement writes.
  ir::Operand ResultOf(const ir::Statement& statement);
  // A result of that width, with a lean to the nearest.
  std::optional<ir::Operand> ValueBefore(int number, int bits);

  // These add to `code` what they need.
  ir::Operand Compute(const ir::Op& op, std::vector<ir::Operand> sources, ir::Block& code);
  ir::Operand Input(ir::Type type, bool uniform, ir::Block& code);
  ir::Operand OperandFor(const ir::Op& op, int position, int before, bool uniform, ir::Block& code);
  void Store(ir::Operand value, ir::Block& code);

  // Puts `value` in the place of an operand of some op from `number` on, and says whether it did.
  bool FeedFrom(int number, const ir::Operand& value);
  void Replace(int number, ir::Block code);

 private:
  ir::Program& program_;
  const Swarm& swarm_;
  Random& random_;
};

// The mutators. Each says whether it found something to change.
bool ApplyAnyMutator(Workbench& bench);
// A store goes, and with it all that only it needs.
bool Prune(Workbench& bench);
// The crossover: what computes one of the donor's outputs moves in, takes values of the program
// for some of its inputs, and feeds a later op.
bool Graft(Workbench& bench, ir::Program donor);

}  // namespace warpsmith::generators
