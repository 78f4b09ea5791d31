#include "generators/mutate/mutate.h"

#include <algorithm>

#include "generators/mutate/mutators.h"
#include "generators/mutate/taint.h"
#include "generators/program/inputs.h"
#include "ir/ops/leeway.h"
#include "ir/program/edit.h"
#include "ir/program/style.h"
#include "ir/program/tidy.h"
#include "ir/program/verify.h"

namespace warpsmith {
namespace {

// A parent is first pruned to about this, as compiling what is old again finds little.
constexpr int kUsualOperations = 15;
constexpr int kUsualThreads = 64;
// Likewise for the emulator, as loops come to nest.
constexpr int64_t kMostMutantWork = 1500;

int64_t WorkOf(const Block& block) {
  int64_t work = 0;
  for (const Statement& statement : block) {
    work += statement.elements();
    const auto* loop = statement.As<LoopStmt>();
    for (const Block& nested : statement.blocks())
      work += WorkOf(nested) * (loop != nullptr ? loop->trips.highest() : 1);
  }
  return work;
}

// What the generator draws only with `faults`.
bool IsKnownToFault(const Program& program) {
  const auto has_policy = [](const CopyStmt& copy) {
    return copy.literal_policy || copy.runtime_policy || copy.created_policy;
  };
  return Any<AsyncLoadStmt>(program.body, has_policy) ||
         std::ranges::any_of(program.tensors, [](const Tensor& one) {
           return one.home == Tensor::kEdited && one.original.element == Type::kTf32 &&
                  one.shape.element != Type::kTf32;
         });
}

bool Suits(const Program& program, const FeatureRequest& request, const Swarm& swarm) {
  const Features features = FeaturesOf(program);
  return (features & request.forbidden).none() && (~features & request.required).none() &&
         (request.faults || !IsKnownToFault(program)) && WorkOf(program.body) <= kMostMutantWork &&
         !Any<ApplyStmt>(program.body,
                         [&](const ApplyStmt& one) { return !swarm.CanWrite(*one.op); });
}

// Rewrites what the other build or its toolchain would take amiss.
void Adapt(Program& program, const Build& old, const Build& build, const FeatureRequest& request,
           Random& random) {
  ForEachStatement(program.body, [&](Statement& statement) {
    if (auto* copy = statement.As<CopyStmt>()) copy->library &= request.library;
    if (statement.op() == nullptr) return;
    if (!LeewayOf(*statement.op(), build).any()) {
      if (statement.style >= kInlinePtxStyle || random.Percent(10))
        statement.style = random.Below(kCommonStyles);
    } else if (build != old) {
      statement.style = kInlinePtxStyle;
    }
  });
  for (Tensor& tensor : program.tensors) {
    if ((tensor.home == Tensor::kEdited &&
         (!request.edited_maps || !build.arch.Has(Capability::kTensorMapEdits))) ||
        ((tensor.home == Tensor::kParameter || tensor.home == Tensor::kOverride) &&
         !request.parameter_maps))
      tensor = {tensor.shape, Tensor::kGlobal};
  }
  // A reduced case has one thread, and collectives need whole warps.
  if (program.tiles.empty() && program.tensors.empty()) program.threads = kUsualThreads;
}

// Drops the 16-byte chunks of a record that nothing touches.
template <typename Kind>
void CloseGaps(Program& program, int& record_bytes) {
  std::vector<int*> offsets;
  std::vector<bool> touched(record_bytes / 16);
  ForEach<Kind>(program.body, [&](AccessStmt& access) {
    if (access.address.space == Space::kTile) return;
    Index& at = access.address.at;
    offsets.push_back(&at.offset);
    for (int byte = at.offset; byte < at.highest() + program.AccessBytes(access); ++byte)
      touched[byte / 16] = true;
  });
  for (int* offset : offsets)
    *offset -=
        16 * static_cast<int>(std::count(touched.begin(), touched.begin() + (*offset / 16), false));
  record_bytes = 16 * std::max(1, static_cast<int>(std::ranges::count(touched, true)));
}

Case Tidied(Case test) {
  RemoveDeadCode(test.program);
  Compact(test);
  CloseGaps<LoadStmt>(test.program, test.program.input_bytes);
  CloseGaps<StoreStmt>(test.program, test.program.output_bytes);
  return test;
}

}  // namespace

std::optional<Case> Mutate(const Case& parent, const Program* donor, uint64_t seed,
                           const FeatureRequest& request, const Build& build) {
  Random random(seed);
  Swarm swarm{.target = build, .narrow_types = request.narrow_types};
  if (!request.header_conversions || build.Allows(BuildOption::kFtz))
    swarm.target.language = &kPtxLanguage;
  Program program = parent.program;
  Adapt(program, parent.build, build, request, random);
  // The analysis is coarser than the builder's, so a sound parent may have some.
  int tainted_uses = CountTaintedUses(parent.program, parent.build);
  const auto is_sound = [&](const Program& changed) {
    if (!Suits(changed, request, swarm) || !Verify(changed, build).ok()) return false;
    const int uses = CountTaintedUses(changed, build);
    if (uses > tainted_uses) return false;
    tainted_uses = uses;
    return true;
  };
  if (!is_sound(program)) return std::nullopt;
  const auto apply = [&](const std::function<bool(Workbench&)>& mutator) {
    Program changed = program;
    Workbench bench(changed, swarm, random);
    if (mutator(bench) && is_sound(changed)) program = std::move(changed);
  };
  for (int tries = 0; tries < 10 && CountOperations(program) > kUsualOperations; ++tries)
    apply(Prune);
  if (donor != nullptr) {
    Program adapted = *donor;
    Adapt(adapted, {}, build, request, random);
    apply([&](Workbench& bench) { return Graft(bench, adapted); });
  }
  for (int count = random.Between(8, 24); count > 0; --count) apply(random.Pick(kMutators));
  Case mutant = Tidied({build, std::move(program)});
  if (!is_sound(mutant.program)) return std::nullopt;
  return WithInputs(std::move(mutant), random);
}

std::optional<Case> Shrink(const Case& parent, uint64_t seed) {
  Random random(seed);
  Case smaller{parent.build, parent.program};
  const Swarm none;
  Workbench bench(smaller.program, none, random);
  const std::optional<int> number = bench.PickStatement([](const Statement&) { return true; });
  if (!number) return std::nullopt;
  bench.Replace(*number, {});
  smaller = Tidied(std::move(smaller));
  return Verify(smaller.program, smaller.build).ok() ? std::optional(smaller) : std::nullopt;
}

}  // namespace warpsmith
