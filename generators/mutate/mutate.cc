#include "generators/mutate/mutate.h"

#include <algorithm>

#include "generators/mutate/taint.h"
#include "generators/mutate/workbench.h"
#include "generators/program/builder.h"
#include "generators/program/inputs.h"
#include "ir/ops/leeway.h"
#include "ir/program/style.h"
#include "ir/program/tidy.h"
#include "ir/program/verify.h"

namespace warpsmith::generators {
namespace {

// A parent is first pruned to about this, as compiling what is old again finds little.
constexpr int kUsualOperations = 15;
constexpr int kUsualThreads = 32;
// Likewise for the emulator, as loops come to nest.
constexpr int64_t kMostMutantWork = 1500;

int64_t WorkOf(const ir::Block& block) {
  int64_t work = 0;
  for (const ir::Statement& statement : block) {
    work += statement.elements();
    const auto* loop = statement.As<ir::LoopStmt>();
    for (const ir::Block& nested : statement.blocks())
      work += WorkOf(nested) * (loop != nullptr ? loop->trips.highest() : 1);
  }
  return work;
}

// What the generator draws only with `faults`.
bool IsKnownToFault(const ir::Program& program) {
  const auto has_policy = [](const ir::CopyStmt& copy) {
    return copy.literal_policy || copy.runtime_policy || copy.created_policy;
  };
  return ir::Any<ir::AsyncLoadStmt>(program.body, has_policy) ||
         std::ranges::any_of(program.tensors, [](const ir::Tensor& one) {
           return one.home == ir::Tensor::kEdited && one.original.element == ir::Type::kTf32 &&
                  one.shape.element != ir::Type::kTf32;
         });
}

bool Suits(const ir::Program& program, const ir::FeatureRequest& request, const Swarm& swarm) {
  const ir::Features features = FeaturesOf(program);
  return (features & request.forbidden).none() && (~features & request.required).none() &&
         (request.faults || !IsKnownToFault(program)) && WorkOf(program.body) <= kMostMutantWork &&
         !ir::Any<ir::ApplyStmt>(
             program.body, [&](const ir::ApplyStmt& one) { return !swarm.CanWrite(*one.op); });
}

// Rewrites what the other build or its toolchain would take amiss.
void Adapt(ir::Program& program, const ir::Build& old, const ir::Build& build,
           const ir::FeatureRequest& request, Random& random) {
  ir::ForEachStatement(program.body, [&](ir::Statement& statement) {
    if (auto* copy = statement.As<ir::CopyStmt>()) copy->library &= request.library;
    if (statement.op() == nullptr) return;
    if (!LeewayOf(*statement.op(), build).any()) {
      if (statement.style >= ir::kInlinePtxStyle || random.Percent(10))
        statement.style = random.Below(ir::kCommonStyles);
    } else if (build != old) {
      TakeLeewayAway(statement);
    }
  });
  for (ir::Tensor& tensor : program.tensors) {
    if (!request.AllowsMapIn(tensor.home, build.arch)) tensor = {tensor.shape, ir::Tensor::kGlobal};
  }
  // A reduced case has one thread, and collectives need whole warps.
  if (program.tiles.empty() && program.tensors.empty()) program.threads = kUsualThreads;
}

// Drops the 16-byte chunks of a record that nothing touches.
template <typename Kind>
void CloseGaps(ir::Program& program, int& record_bytes) {
  std::vector<int*> offsets;
  std::vector<bool> touched(record_bytes / 16);
  ir::ForEach<Kind>(program.body, [&](ir::AccessStmt& access) {
    if (access.address.space == ir::Space::kTile) return;
    ir::Index& at = access.address.at;
    offsets.push_back(&at.offset);
    for (int byte = at.offset; byte < at.highest() + program.AccessBytes(access); ++byte)
      touched[byte / 16] = true;
  });
  for (int* offset : offsets)
    *offset -=
        16 * static_cast<int>(std::count(touched.begin(), touched.begin() + (*offset / 16), false));
  record_bytes = 16 * std::max(1, static_cast<int>(std::ranges::count(touched, true)));
}

ir::Case Tidied(ir::Case test) {
  RemoveDeadCode(test.program);
  Compact(test);
  // Closing the gaps keeps an alignment of only 16.
  ir::ForEach<ir::StoreStmt>(test.program.body,
                             [](ir::StoreStmt& store) { store.width = std::min(store.width, 16); });
  CloseGaps<ir::LoadStmt>(test.program, test.program.input_bytes);
  CloseGaps<ir::StoreStmt>(test.program, test.program.output_bytes);
  return test;
}

}  // namespace

std::optional<ir::Case> Mutate(const ir::Case& parent, const ir::Program* donor, uint64_t seed,
                               const ir::FeatureRequest& request, const ir::Build& build) {
  // The mutators work on single elements, and would break the rules of tiles.
  if (build.language->threads_of_tiles != nullptr ||
      parent.build.language->threads_of_tiles != nullptr)
    return std::nullopt;
  Random random(seed);
  Swarm swarm{.target = build, .narrow_types = request.narrow_types, .language = build.language};
  if (!request.header_conversions || build.Allows(ir::BuildOption::kFtz))
    swarm.target.language = &ir::kPtxLanguage;
  ir::Program program = parent.program;
  Adapt(program, parent.build, build, request, random);
  // The analysis is coarser than the builder's, so a sound parent may have some.
  int tainted_uses = CountTaintedUses(parent.program, parent.build);
  const auto is_sound = [&](const ir::Program& changed) {
    if (!Suits(changed, request, swarm) || !Verify(changed, build).ok()) return false;
    const int uses = CountTaintedUses(changed, build);
    if (uses > tainted_uses) return false;
    tainted_uses = uses;
    return true;
  };
  if (!is_sound(program)) return std::nullopt;
  const auto apply = [&](const std::function<bool(Workbench&)>& mutator) {
    ir::Program changed = program;
    Workbench bench(changed, swarm, random);
    if (mutator(bench) && is_sound(changed)) program = std::move(changed);
  };
  for (int tries = 0; tries < 10 && CountOperations(program) > kUsualOperations; ++tries)
    apply(Prune);
  if (donor != nullptr) {
    ir::Program adapted = *donor;
    Adapt(adapted, {}, build, request, random);
    apply([&](Workbench& bench) { return Graft(bench, adapted); });
  }
  for (int count = random.Between(8, 24); count > 0; --count) apply(ApplyAnyMutator);
  ir::Case mutant = Tidied({build, std::move(program)});
  if (!is_sound(mutant.program)) return std::nullopt;
  return WithInputs(std::move(mutant), random);
}

std::optional<ir::Case> Shrink(const ir::Case& parent, uint64_t seed) {
  Random random(seed);
  ir::Case smaller{parent.build, parent.program};
  const Swarm none;
  Workbench bench(smaller.program, none, random);
  const std::optional<int> number = bench.PickStatement([](const ir::Statement&) { return true; });
  if (!number) return std::nullopt;
  bench.Replace(*number, {});
  smaller = Tidied(std::move(smaller));
  return Verify(smaller.program, smaller.build).ok() ? std::optional(smaller) : std::nullopt;
}

}  // namespace warpsmith::generators
