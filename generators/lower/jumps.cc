#include "generators/lower/jumps.h"

#include <algorithm>

#include "generators/lower/lower.h"
#include "ir/op_table.h"

namespace warpsmith {
namespace {

// Whether it may skip what follows it in its block.
bool Jumps(const Statement& statement, bool in_own_loop = false) {
  if (statement.kind == Statement::kExit) return true;
  if (statement.kind == Statement::kBreak || statement.kind == Statement::kContinue)
    return !in_own_loop;
  const auto jumps = [&](const Statement& inner) {
    return Jumps(inner, in_own_loop || statement.kind == Statement::kLoop);
  };
  return std::ranges::any_of(statement.blocks,
                             [&](const Block& block) { return std::ranges::any_of(block, jumps); });
}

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

  Block FlagsOf(Statement::Kind jump) const {
    Block block;
    for (const Flags& flags :
         std::span(levels_).last(jump == Statement::kExit ? levels_.size() : 1)) {
      block.push_back(Copy(flags.skips, Operand::Constant(1)));
      if (jump != Statement::kContinue && &flags != levels_.data())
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
      const auto jumps = [](const Statement& inner) { return Jumps(inner); };
      if (statement.kind >= Statement::kBreak && statement.kind <= Statement::kExit) {
        Block flags = FlagsOf(statement.kind);
        if (statement.guard)
          flags = {{.kind = Statement::kIf, .guard = statement.guard, .blocks = {flags, {}}}};
        result.insert(result.end(), flags.begin(), flags.end());
      } else if (statement.kind == Statement::kLoop &&
                 std::ranges::any_of(statement.blocks[0], jumps)) {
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
