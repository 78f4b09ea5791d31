#include <atomic>

#include "oracles/sweep/sweep.h"
#include "support/parallel.h"
#include "support/status_macros.h"

namespace warpsmith::oracles {
namespace {

constexpr int kLoadedSamples = 256;  // A block of this many threads fits any number of registers.
constexpr int kLoadedRounds = 4;
constexpr int kConstantSamples = 32;

struct Bundle {
  ir::Build build;
  std::vector<Probe> probes;
  std::vector<const SweepTarget*> targets;  // One for each probe.
};

std::vector<Bundle> Bundles(std::span<const SweepTarget> targets, bool runs_machine_code) {
  std::vector<Bundle> bundles;
  for (const ir::Language* language : {&ir::kCudaLanguage, &ir::kPtxLanguage}) {
    for (const SweepTarget& target : targets) {
      ir::Build build = target.build;
      // As inline PTX it comes back to be emulated.
      if (!runs_machine_code) build.language = &ir::kCudaLanguage;
      if (build.language != language) continue;
      const bool folded = target.kind == SpellingKind::kFolded;
      Random random(StableHash(target.op->name));
      for (int i = 0; i < (folded ? kConstantSamples : kLoadedRounds); ++i) {
        const size_t room = folded ? 4 * kProbesInCase : kProbesInCase;
        if (bundles.empty() || bundles.back().probes.size() == room ||
            bundles.back().build != build)
          bundles.push_back({build});
        bundles.back().probes.push_back(
            {target.op, target.style,
             SampleOperands(*target.op, folded ? 1 : kLoadedSamples, random), folded});
        bundles.back().targets.push_back(&target);
      }
    }
  }
  return bundles;
}

}  // namespace

absl::StatusOr<SweepResult> SweepSample(const SweepSetup& setup,
                                        std::span<const SweepTarget> targets) {
  const std::vector<Bundle> bundles = Bundles(targets, !setup.testbed.executors.empty());
  std::vector<std::vector<WrongProbe>> wrong(bundles.size());
  std::atomic<int> done = 0;
  RETURN_IF_ERROR(ParallelFor(bundles.size(), setup.jobs, [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(
        wrong[i], FindWrongProbes(setup.testbed, ProbeCase(bundles[i].probes, bundles[i].build)));
    setup.progress("sampling", ++done / static_cast<double>(bundles.size()));
    return absl::OkStatus();
  }));

  SweepResult result;
  const SweepTarget* reported = nullptr;
  for (size_t i = 0; i < bundles.size(); ++i) {
    const Bundle& bundle = bundles[i];
    result.inputs += bundle.probes.size() * bundle.probes[0].values.size();
    for (const auto [number, value] : wrong[i]) {
      if (std::exchange(reported, bundle.targets[number]) == bundle.targets[number]) continue;
      Probe alone = bundle.probes[number];
      alone.values = {Operands(alone.values[value])};
      result.mismatches.push_back({*reported, alone.values[0], ProbeCase({&alone, 1}, bundle.build),
                                   ProbeCase(bundle.probes, bundle.build)});
    }
  }
  return result;
}

}  // namespace warpsmith::oracles
