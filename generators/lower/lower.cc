#include "generators/lower/lower.h"

#include <algorithm>

#include "generators/lower/collectives.h"
#include "generators/lower/copies.h"
#include "generators/lower/maps.h"
#include "generators/lower/slices.h"

namespace warpsmith {
namespace {

bool NeedsMembers(const Block& block) { return Any<CollectiveStmt>(block); }

class Lowerer {
 public:
  Lowerer(const Program& program, const Build& build, const std::string& kernel_name,
          const TmaAtoms* atoms)
      : program_(program),
        code_(program, build, kernel_name, atoms),
        barriers_(code_),
        copies_(code_, barriers_) {}

  Lowered Run() {
    Block body = code_.Collect([&] { LowerBody(); });
    Block whole = code_.Collect([&] { WritePrologue(); });
    std::ranges::move(body, std::back_inserter(whole));
    code_.lowered().program.body = std::move(whole);
    return std::move(code_.lowered());
  }

 private:
  struct Context {
    bool together = true;  // All threads are here, so there is room for a barrier.
    bool top_level = true;
    Operand members = Number(-1);
  };

  void WritePrologue() {
    code_.Follow({});
    bool prepared = ZeroTiles(code_);
    prepared |= barriers_.InitialiseMbarriers();
    prepared |= EditMaps(code_);
    code_.Follow({});
    const bool async = AnyStatement(program_.body, [&](const Statement& statement) {
      return std::ranges::any_of(OwnUses(program_, statement), &TileUse::async);
    });
    if (prepared && async) barriers_.FenceProxy();
    // A block's memory may not be touched before it has started.
    if (program_.cluster > 1 || prepared)
      barriers_.Sync(program_.cluster > 1 ? Reach::kCluster : Reach::kBlock);
    AcquireMaps(code_);
  }

  void LowerBody() {
    const auto exit = std::ranges::find_if(program_.body, HasExit);
    for (const Statement& statement : std::span(program_.body.begin(), exit)) {
      const std::vector<TileUse> uses = AllUses(program_, statement);
      copies_.Finish([&](int tile) { return std::ranges::count(uses, tile, &TileUse::tile) > 0; });
      LowerStatement(statement, {});
    }
    // This is the last place that all threads reach.
    copies_.Finish([](int) { return true; });
    const std::span rest(exit, program_.body.end());
    for (const Statement& statement : rest) barriers_.Before(AllUses(program_, statement));
    barriers_.BeforeExit();
    for (const Statement& statement : rest) LowerStatement(statement, {.together = false});
  }

  void LowerBlock(const Block& block, Context context) {
    context.top_level = false;
    for (const Statement& statement : block) LowerStatement(statement, context);
  }

  // Ends with whatever barrier the next pass needs.
  void LowerPass(const Block& block, const Context& context) {
    LowerBlock(block, context);
    if (!context.together) return;
    for (const Statement& statement : block) barriers_.Before(AllUses(program_, statement));
  }

  // The lanes that take each block of a divergent if or switch.
  std::vector<Operand> MembersOfBlocks(const Statement& branch, const Operand& members) {
    if (const auto* choice = branch.As<SwitchStmt>()) {
      const Operand same =
          AskWarp(code_, "match.any.b32", {code_.ValueOf(choice->selector)}, members);
      return {choice->cases.size(), same};
    }
    const Guard& condition = branch.As<IfStmt>()->condition;
    std::vector<Operand> sides = {AskWarp(code_, "vote.ballot", {condition.predicate}, members)};
    sides.push_back(code_.Compute("xor.b32", {sides[0], members}));
    if (condition.negated) std::swap(sides[0], sides[1]);
    return sides;
  }

  // Each pass works out which lanes will take the next.
  Block LowerDivergentLoop(const LoopStmt& loop, Context context) {
    const Operand left = code_.Compute("mov.u32", {code_.ValueOf(loop.trips)});
    const auto going_on = [&] {
      return AskWarp(code_, "vote.ballot", {code_.Compute("setp.ne.u32", {left, Number(0)})},
                     context.members);
    };
    const Operand next = going_on();
    return code_.Collect([&] {
      context.members = code_.Compute("mov.u32", {next});
      code_.Assign(left, "sub.u32", {left, Number(1)});
      code_.Assign(next, "mov.u32", {going_on()});
      LowerBlock(loop.body, context);
    });
  }

  void LowerControl(const Statement& statement, Context context) {
    Statement lowered = statement;
    const bool splits = CompanyInside(program_, statement, Company::kBlock) == Company::kLanes &&
                        std::ranges::any_of(statement.blocks(), NeedsMembers);
    if (auto* loop = lowered.As<LoopStmt>(); splits && loop != nullptr) {
      loop->body = LowerDivergentLoop(*loop, context);
      code_.Append(std::move(lowered));
      return;
    }
    const std::vector<Operand> members =
        splits ? MembersOfBlocks(statement, context.members)
               : std::vector(statement.blocks().size(), context.members);
    const Barriers::History before = barriers_.history();
    for (size_t i = 0; i < statement.blocks().size(); ++i) {
      const Barriers::History other_paths = barriers_.history();
      barriers_.Restore(before);
      context.members = members[i];
      lowered.blocks()[i] = code_.Collect([&] {
        if (statement.Is<LoopStmt>()) {
          LowerPass(statement.blocks()[i], context);
        } else {
          LowerBlock(statement.blocks()[i], context);
        }
      });
      barriers_.Merge(other_paths);
    }
    code_.Append(std::move(lowered));
  }

  void LowerStatement(const Statement& statement, const Context& context) {
    code_.Follow(statement);
    Context inside = context;
    inside.together =
        context.together && CompanyInside(program_, statement, Company::kBlock) == Company::kBlock;
    // With no room for barriers inside it, a statement counts as one with all that it holds.
    const std::vector<TileUse> uses =
        inside.together ? OwnUses(program_, statement) : AllUses(program_, statement);
    if (context.together) barriers_.Before(uses);
    if (statement.Is<CopyStmt>()) {
      copies_.Lower(statement, context.top_level,
                    [&] { LowerPass(statement.blocks()[0], inside); });
      // A copy records its own use when it is waited for.
      if (context.together && !uses.empty()) barriers_.After(std::span(uses).subspan(1));
      return;
    }
    if (statement.is_control()) {
      LowerControl(statement, inside);
    } else if (const auto* collective = statement.As<CollectiveStmt>()) {
      LowerCollective(code_, *collective, {statement.style}, context.members);
    } else if (const auto* atomic = statement.As<AtomicStmt>()) {
      LowerAtomic(code_, *atomic, statement.guard, {statement.style});
    } else if (statement.Addresses(Space::kTile)) {
      LowerTileAccess(code_, statement);
    } else {
      code_.Append(statement);
    }
    if (context.together) barriers_.After(uses);
  }

  const Program& program_;
  Code code_;
  Barriers barriers_;
  Copies copies_;
};

}  // namespace

Lowered Lower(const Program& program, const Build& build, const std::string& kernel_name,
              const TmaAtoms* atoms) {
  return Lowerer(program, build, kernel_name, atoms).Run();
}

std::vector<Binding> BindingsOf(const Program& program, const std::string& kernel_name) {
  std::vector<Binding> bindings;
  for (int i = 0; i < std::ssize(program.tensors); ++i) {
    const std::string name = Cat("tensor", i);
    const std::string in_module = Cat(kernel_name, "_", name);
    switch (program.tensors[i].home) {
      case Tensor::kParameter: bindings.push_back({Binding::kMapParameter, name, i}); break;
      case Tensor::kConstant: bindings.push_back({Binding::kConstantMap, in_module, i}); break;
      case Tensor::kOverride:
        bindings.push_back({Binding::kOriginalMap, Cat("original", i), i});
        [[fallthrough]];
      case Tensor::kGlobal: bindings.push_back({Binding::kMapPointer, name, i}); break;
      case Tensor::kEdited:
        bindings.push_back({Binding::kOriginalMap, Cat("original", i), i});
        bindings.push_back({Binding::kWorkspace, in_module, i});
        [[fallthrough]];
      case Tensor::kNoMap: bindings.push_back({Binding::kDataPointer, name, i});
    }
  }
  if (Any<CopyStmt>(program.body, [](const CopyStmt& copy) { return copy.runtime_policy; }))
    bindings.push_back({Binding::kPolicy, "policy"});
  return bindings;
}

}  // namespace warpsmith
