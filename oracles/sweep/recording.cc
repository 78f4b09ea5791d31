#include "oracles/sweep/recording.h"

#include "oracles/judge/subject.h"
#include "oracles/sweep/probes.h"
#include "routes/print/launches.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {

absl::StatusOr<std::string> RecordResults(const Testbed& testbed,
                                          std::span<const SweepTarget> targets) {
  constexpr int kSamples = 16;
  std::string table;
  for (size_t first = 0; first < targets.size(); first += kProbesInCase) {
    std::vector<Probe> probes;
    for (const SweepTarget& target :
         targets.subspan(first, std::min(kProbesInCase, targets.size() - first))) {
      Random random(StableHash(target.op->name));
      probes.push_back({target.op, target.style, SampleOperands(*target.op, kSamples, random)});
    }
    const ir::Build build{&ir::kPtxLanguage, ir::Level::kO0, 0, targets[0].build.arch};
    const ir::Case test = ProbeCase(probes, build);
    ASSIGN_OR_RETURN(const Observation seen,
                     testbed.Observe(routes::EmitModule(std::array{&test.program}, build), build,
                                     routes::LaunchesOf(test, 0)));
    if (seen.results.empty() || seen.results[0].outcome != runtime::RunResult::kOk) {
      return absl::UnavailableError(Cat(
          "cannot record: ", seen.results.empty() ? seen.compiled.log : seen.results[0].message));
    }
    const std::span<const uint8_t> output = seen.results[0].buffers[0];
    for (size_t i = 0; i < probes.size(); ++i) {
      table += probes[i].op->name;
      for (size_t thread = 0; thread < kSamples; ++thread) {
        const char* separator = " ";
        for (const uint64_t bits : probes[i].values[thread])
          Append(table, std::exchange(separator, ","), absl::Hex(bits));
        const size_t at = (thread * test.program.output_bytes) + (i * kProbeBytes);
        Append(table, ":",
               absl::Hex(ReadLittleEndian(output.subspan(at, SizeOf(probes[i].op->result)))));
      }
      table += '\n';
    }
  }
  return table;
}

}  // namespace warpsmith::oracles
