// A program under mutation, and the moves that the mutators are made of. Statements go by their
// numbers in program order. A move may leave the program invalid, and is then taken back.
#pragma once

#include <functional>
#include <optional>

#include "generators/program/swarm.h"
#include "ir/program/program.h"

namespace warpsmith {

class Workbench {
 public:
  // New ops are those that `swarm` allows.
  Workbench(Program& program, const Swarm& swarm, Random& random)
      : program_(program), swarm_(swarm), random_(random) {}

  Program& program() { return program_; }
  Random& random() { return random_; }
  Type TypeOf(const Operand& view) const { return program_.Of(view).type; }
  // Good until statements come or go.
  std::vector<Statement*> Statements();

  // One that passes, with each kind of op as likely as any other, so that the rare get their turn.
  std::optional<int> PickStatement(const std::function<bool(const Statement&)>& filter);
  // From any row of the table. Null if it finds none.
  const Op* PickOp(const std::function<bool(const Op&)>& filter);
  // One element of what the statement writes.
  Operand ResultOf(const Statement& statement);
  // A result of that width, with a lean to the nearest.
  std::optional<Operand> ValueBefore(int number, int bits);

  // These add to `code` what they need.
  Operand Input(Type type, bool uniform, Block& code);
  Operand OperandFor(const Op& op, int position, int before, bool uniform, Block& code);
  void Store(Operand value, Block& code);

  // Puts `value` in the place of an operand of some op from `number` on, and says whether it did.
  bool FeedFrom(int number, const Operand& value);
  void Replace(int number, Block code);

 private:
  Program& program_;
  const Swarm& swarm_;
  Random& random_;
};

}  // namespace warpsmith
