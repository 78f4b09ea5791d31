#include "ir/program/sharing.h"

#include <algorithm>

#include "ir/program/jumps.h"

namespace warpsmith {
namespace {

Reach ReachOf(const Statement& access) {
  if (access.rank != Index{}) return Reach::kCluster;
  return access.peer != Index{} || access.Has(Option::kAbsolute) ? Reach::kBlock : Reach::kThread;
}

}  // namespace

bool HasExit(const Statement& statement) {
  return statement.kind == Statement::kExit ||
         std::ranges::any_of(statement.blocks, [](const Block& block) {
           return std::ranges::any_of(block, HasExit);
         });
}

bool IsUniform(const Program& program, const Index& index) {
  return !index.dynamic() || program.variables[index.variable].role == Variable::kParameter;
}

Company CompanyInside(const Program& program, const Statement& statement, Company outside) {
  const auto leaves_pass = [](const Block& block) { return LoopsLeft(block) > 0; };
  if (HasExit(statement) || std::ranges::any_of(statement.blocks, leaves_pass))
    return Company::kUnknown;
  if (statement.kind == Statement::kIf || !IsUniform(program, statement.index))
    return std::min(outside, Company::kLanes);
  return statement.Has(Option::kProducer) ? std::min(outside, Company::kWarps) : outside;
}

Company CompanyNeeded(const Statement& statement) {
  if (statement.is_copy()) return Company::kBlock;
  if (const Collective* collective = statement.collective) {
    if (collective->kind == Collective::kBlockVote) return Company::kBlock;
    return collective->takes_mask() ? Company::kLanes : Company::kWarps;
  }
  // The other block must not have left.
  return statement.rank != Index{} ? Company::kLanes : Company::kUnknown;
}

std::vector<TileUse> OwnUses(const Program& program, const Statement& statement) {
  if (!statement.uses_tile()) return {};
  const int tile = statement.tile;
  switch (statement.kind) {
    case Statement::kTmaLoad:
      return {
          {tile, true, statement.Has(Option::kMulticast) ? Reach::kCluster : Reach::kBlock, true}};
    case Statement::kTmaStore: return {{tile, false, Reach::kBlock, true}};
    case Statement::kAsyncLoad: return {{tile, true}};
    case Statement::kAtomic:
      return {{tile, true, ReachOf(statement), false, statement.reduction,
               program.Of(statement.sources[0]).type}};
    case Statement::kCollective:
      if (statement.collective->kind == Collective::kWgmma)
        return {{tile, false, Reach::kBlock, true}};
      return {{tile, statement.collective->kind == Collective::kStoreMatrix, Reach::kWarp}};
    default: return {{tile, statement.kind == Statement::kStore, ReachOf(statement)}};
  }
}

std::vector<TileUse> AllUses(const Program& program, const Statement& statement) {
  std::vector<TileUse> uses = OwnUses(program, statement);
  for (const Block& block : statement.blocks) {
    ForEachStatement(block, [&](const Statement& nested) {
      std::ranges::copy(OwnUses(program, nested), std::back_inserter(uses));
    });
  }
  return uses;
}

Reach BarrierBetween(const TileUse& first, const TileUse& second) {
  const bool commute = first.atomic != Reduction::kNone && first.atomic == second.atomic &&
                       first.atomic_type == second.atomic_type;
  if (first.tile != second.tile || (!first.writes && !second.writes) || commute)
    return Reach::kThread;
  return std::max(first.reach, second.reach);
}

int Advance(const Program& program, const Statement& copy) {
  const TensorShape& shape = program.tensors[copy.tensor].shape;
  if (shape.im2col()) return 1;
  const Index& outermost = copy.coordinates.back();
  return shape.box.back() +
         (copy.kind == Statement::kTmaStore ? outermost.highest() - outermost.offset : 0);
}

}  // namespace warpsmith
