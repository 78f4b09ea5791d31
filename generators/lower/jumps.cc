#include "generators/lower/jumps.h"

#include <algorithm>

#include "generators/lower/lower.h"
#include "ir/ops/op_table.h"
#include "ir/program/jumps.h"
#include "ir/program/sharing.h"

namespace warpsmith {
namespace {

// Whether it may skip what follows it in its block.
bool Jumps(const Statement& statement) { return HasExit(statement) || LoopsLeft(statement) > 0; }

Statement SetFlag(const Operand& flag, uint64_t value) {
  return {ApplyStmt{{}, &OpTable::Get().Move(Type::kPred), flag, {Operand::Constant(value)}}};
}

Statement Unless(const Operand& flag, Block block) {
  return {IfStmt{{flag, true}, {std::move(block), {}}}};
}

class JumpRemover {
 public:
  explicit JumpRemover(Program& program) : program_(program) {}

  void Run() {
    Enter();
    program_.body = Rewrite(program_.body);
  }

 private:
  // Of the kernel, and of each loop around the place at hand.
  struct Flags {
    Operand skips;  // The rest of this pass.
    Operand ended;
  };

  void Enter() {
    const Operand skips{program_.AddVariable(Type::kPred)};
    levels_.push_back({skips, {program_.AddVariable(Type::kPred)}});
  }

  Block FlagsOf(const Statement& jump) const {
    const auto left =
        std::span(levels_).last(jump.Is<ExitStmt>() ? levels_.size() : LoopsLeft(jump));
    Block block;
    for (const Flags& flags : left) {
      block.push_back(SetFlag(flags.skips, 1));
      const bool goes_on = jump.Is<ContinueStmt>() && &flags == left.data();
      if (!goes_on && &flags != levels_.data()) block.push_back(SetFlag(flags.ended, 1));
    }
    return block;
  }

  void RewriteLoop(Statement statement, Block& into) {
    LoopStmt& loop = *statement.As<LoopStmt>();
    Enter();
    const auto [skips, ended] = levels_.back();
    Block body = Rewrite(loop.body);
    levels_.pop_back();
    body.insert(body.begin(), SetFlag(skips, 0));
    if (loop.trips == kEndless) {
      loop.until = ended;
    } else {
      if (loop.counter) {  // It keeps the number of the last pass that ran.
        const Operand pass{program_.AddVariable(Type::kU32)};
        const Operand counter = std::exchange(*loop.counter, pass);
        body.insert(body.begin(),
                    {ApplyStmt{{}, &OpTable::Get().Move(Type::kU32), counter, {pass}}});
      }
      body = {Unless(ended, std::move(body))};
    }
    loop.body = std::move(body);
    into.push_back(SetFlag(ended, 0));
    into.push_back(std::move(statement));
  }

  Block Rewrite(std::span<const Statement> block) {
    Block result;
    for (size_t i = 0; i < block.size(); ++i) {
      Statement statement = block[i];

      if (statement.Is<JumpStmt, ExitStmt>()) {
        Block flags = FlagsOf(statement);
        if (statement.guard) flags = {Statement{IfStmt{*statement.guard, {flags, {}}}}};
        result.insert(result.end(), flags.begin(), flags.end());
      } else if (statement.Is<LoopStmt>() && std::ranges::any_of(statement.blocks()[0], Jumps)) {
        RewriteLoop(std::move(statement), result);
      } else {
        for (Block& nested : statement.blocks()) nested = Rewrite(nested);
        result.push_back(std::move(statement));
      }
      if (Jumps(block[i]) && i + 1 < block.size()) {
        Block rest = Rewrite(block.subspan(i + 1));
        result.push_back(Unless(levels_.back().skips, std::move(rest)));
        break;
      }
    }
    return result;
  }

  Program& program_;
  std::vector<Flags> levels_;
};

}  // namespace

void RemoveJumps(Program& lowered) { JumpRemover(lowered).Run(); }

}  // namespace warpsmith
