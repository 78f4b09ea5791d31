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
  std::vector<WrongProbe> wrong = {};
  bool ran_machine_code = false;
  std::string refusal = {};
};

std::vector<Bundle> Bundles(std::span<const SweepTarget> targets) {
  std::vector<Bundle> bundles;
  for (const ir::Language* language : {&ir::kCudaLanguage, &ir::kPtxLanguage}) {
    for (const SweepTarget& target : targets) {
      const ir::Build& build = target.build;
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

absl::Status RunBundle(const Testbed& testbed, Bundle& bundle) {
  if (testbed.Reaches(runtime::Executor::kMachineCode, bundle.build)) {
    const auto wrong = FindWrongProbes(testbed, ProbeCase(bundle.probes, bundle.build));
    bundle.ran_machine_code = wrong.ok();
    if (wrong.ok()) bundle.wrong = *wrong;
    if (!absl::IsUnimplemented(wrong.status())) return wrong.status();
    bundle.refusal = std::string(wrong.status().message());
  }
  // As inline PTX it comes back to be emulated.
  bundle.build.language = &ir::kCudaLanguage;
  ASSIGN_OR_RETURN(bundle.wrong,
                   FindWrongProbes({testbed.compiler}, ProbeCase(bundle.probes, bundle.build)));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SweepResult> SweepSample(const SweepSetup& setup,
                                        std::span<const SweepTarget> targets) {
  std::vector<Bundle> bundles = Bundles(targets);
  std::atomic<int> done = 0;
  RETURN_IF_ERROR(ParallelFor(bundles.size(), setup.jobs, [&](size_t i) -> absl::Status {
    RETURN_IF_ERROR(RunBundle(setup.testbed, bundles[i]));
    setup.progress("sampling", ++done / static_cast<double>(bundles.size()));
    return absl::OkStatus();
  }));

  SweepResult result;
  const SweepTarget* reported = nullptr;
  for (const Bundle& bundle : bundles) {
    const size_t inputs = bundle.probes.size() * bundle.probes[0].values.size();
    result.inputs += inputs;
    if (!bundle.ran_machine_code) result.only_emulated += inputs;
    if (!bundle.refusal.empty()) result.refusals.insert(bundle.refusal);
    for (const auto [number, value] : bundle.wrong) {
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
