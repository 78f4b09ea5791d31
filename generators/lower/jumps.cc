// Rewrites breaks, continues and exits as flags.

#include <algorithm>

#include "generators/lower/lower.h"
#include "ir/program/sharing.h"

namespace warpsmith::generators {
namespace {

// Whether it may skip what follows it in its block.
bool Jumps(const ir::Statement& statement) {
  return HasExit(statement) || LoopsLeft(statement) > 0;
}

ir::Statement SetFlag(const ir::Operand& flag, uint64_t value) {
  return {MoveOf(ir::Type::kPred, flag, ir::Operand::Constant(value))};
}

ir::Statement Unless(const ir::Operand& flag, ir::Block block) {
  return {ir::IfStmt{{flag, true}, {std::move(block), {}}}};
}

class JumpRemover {
 public:
  explicit JumpRemover(ir::Program& program) : program_(program) {}

  void Run() {
    Enter();
    program_.body = Rewrite(program_.body);
  }

 private:
  // Of the kernel, and of each loop around the place at hand.
  struct Flags {
    ir::Operand skips;  // The rest of this pass.
    ir::Operand ended;
  };

  void Enter() {
    const ir::Operand skips{program_.AddVariable(ir::Type::kPred)};
    levels_.push_back({skips, {program_.AddVariable(ir::Type::kPred)}});
  }

  ir::Block FlagsOf(const ir::Statement& jump) const {
    const auto left =
        std::span(levels_).last(jump.Is<ir::ExitStmt>() ? levels_.size() : LoopsLeft(jump));
    ir::Block block;
    for (const Flags& flags : left) {
      block.push_back(SetFlag(flags.skips, 1));
      const bool goes_on = jump.Is<ir::ContinueStmt>() && &flags == left.data();
      if (!goes_on && &flags != levels_.data()) block.push_back(SetFlag(flags.ended, 1));
    }
    return block;
  }

  void RewriteLoop(ir::Statement statement, ir::Block& into) {
    ir::LoopStmt& loop = *statement.As<ir::LoopStmt>();
    Enter();
    const auto [skips, ended] = levels_.back();
    ir::Block body = Rewrite(loop.body);
    levels_.pop_back();
    body.insert(body.begin(), SetFlag(skips, 0));
    if (loop.trips == kEndless) {
      loop.until = ended;
    } else {
      if (loop.counter) {  // It keeps the number of the last pass that ran.
        const ir::Operand pass{program_.AddVariable(ir::Type::kU32)};
        const ir::Operand counter = std::exchange(*loop.counter, pass);
        body.insert(body.begin(), {MoveOf(ir::Type::kU32, counter, pass)});
      }
      body = {Unless(ended, std::move(body))};
    }
    loop.body = std::move(body);
    into.push_back(SetFlag(ended, 0));
    into.push_back(std::move(statement));
  }

  ir::Block Rewrite(std::span<const ir::Statement> block) {
    ir::Block result;
    for (size_t i = 0; i < block.size(); ++i) {
      ir::Statement statement = block[i];
      if (statement.Is<ir::JumpStmt, ir::ExitStmt>()) {
        ir::Block flags = FlagsOf(statement);
        if (statement.guard) flags = {ir::Statement{ir::IfStmt{*statement.guard, {flags, {}}}}};
        result.insert(result.end(), flags.begin(), flags.end());
      } else if (statement.Is<ir::LoopStmt>() &&
                 std::ranges::any_of(statement.blocks()[0], Jumps)) {
        RewriteLoop(std::move(statement), result);
      } else {
        for (ir::Block& nested : statement.blocks()) nested = Rewrite(nested);
        result.push_back(std::move(statement));
      }
      if (Jumps(block[i]) && i + 1 < block.size()) {
        ir::Block rest = Rewrite(block.subspan(i + 1));
        result.push_back(Unless(levels_.back().skips, std::move(rest)));
        break;
      }
    }
    return result;
  }

  ir::Program& program_;
  std::vector<Flags> levels_;
};

}  // namespace

void RemoveJumps(ir::Program& lowered) { JumpRemover(lowered).Run(); }

}  // namespace warpsmith::generators
