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

Statement Copy(const Operand& flag, const Operand& value) {
  return {.op = &OpTable::Get().Move(Type::kPred), .target = flag, .sources = {value}};
}

Statement Unless(const Operand& flag, Block block) {
  return {.kind = Statement::kIf, .guard = Guard{flag, true}, .blocks = {std::move(block), {}}};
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
        std::span(levels_).last(jump.kind == Statement::kExit ? levels_.size() : LoopsLeft(jump));
    Block block;
    for (const Flags& flags : left) {
      block.push_back(Copy(flags.skips, Operand::Constant(1)));
      const bool goes_on = jump.kind == Statement::kContinue && &flags == left.data();
      if (!goes_on && &flags != levels_.data())
        block.push_back(Copy(flags.ended, Operand::Constant(1)));
    }
    return block;
  }

  void RewriteLoop(Statement loop, Block& into) {
    Enter();
    const auto [skips, ended] = levels_.back();
    Block body = Rewrite(loop.blocks[0]);
    levels_.pop_back();
    body.insert(body.begin(), Copy(skips, Operand::Constant(0)));
    if (loop.index == kEndless) {
      loop.sources = {ended};
    } else {
      if (loop.has_target()) {  // It keeps the number of the last pass that ran.
        const Operand pass{program_.AddVariable(Type::kU32)};
        body.insert(body.begin(), {.op = &OpTable::Get().Move(Type::kU32),
                                   .target = std::exchange(loop.target, pass),
                                   .sources = {pass}});
      }
      body = {Unless(ended, std::move(body))};
    }
    loop.blocks = {std::move(body)};
    into.push_back(Copy(ended, Operand::Constant(0)));
    into.push_back(std::move(loop));
  }

  Block Rewrite(std::span<const Statement> block) {
    Block result;
    for (size_t i = 0; i < block.size(); ++i) {
      Statement statement = block[i];

      if (statement.kind >= Statement::kBreak && statement.kind <= Statement::kExit) {
        Block flags = FlagsOf(statement);
        if (statement.guard)
          flags = {{.kind = Statement::kIf, .guard = statement.guard, .blocks = {flags, {}}}};
        result.insert(result.end(), flags.begin(), flags.end());
      } else if (statement.kind == Statement::kLoop &&
                 std::ranges::any_of(statement.blocks[0], Jumps)) {
        RewriteLoop(std::move(statement), result);
      } else {
        for (Block& nested : statement.blocks) nested = Rewrite(nested);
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
