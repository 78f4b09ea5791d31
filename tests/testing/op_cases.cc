#include "tests/testing/op_cases.h"

#include "ir/ops/op_table.h"
#include "ir/ops/rows/video.h"
#include "oracles/sweep/probes.h"
#include "routes/cuda/header_bugs.h"
#include "support/text.h"

namespace warpsmith {
namespace {

// What every build is known to get wrong is tried in its workaround. The corpus holds the bugs.
int StyleThatWorks(const Op& op, size_t style) {
  if (FindHeaderBug(op) != nullptr) return kWorkaroundStyle;
  return WrittenOut(op).empty() ? static_cast<int>(style) : kHiddenStepsStyle;
}

}  // namespace

std::string WrongSpellings(const Testbed& testbed, const Build& build) {
  Random random(1);
  std::vector<Probe> probes;
  for (const Op& op : OpTable::Get().all()) {
    const size_t styles =
        build.language == &kCudaLanguage ? std::max<size_t>(op.cuda.size(), 1) : 1;
    for (size_t style = 0; op.generated && op.BuildsWith(build) && style < styles; ++style) {
      probes.push_back({&op, StyleThatWorks(op, style), SampleOperands(op, 256, random)});
    }
  }
  std::string report;
  for (size_t first = 0; first < probes.size(); first += kProbesInCase) {
    const auto some =
        std::span(probes).subspan(first, std::min(kProbesInCase, probes.size() - first));
    const auto wrong = FindWrongProbes(testbed, ProbeCase(some, build));
    if (!wrong.ok()) Append(report, wrong.status().message(), "\n");
    for (const auto [number, value] : wrong.value_or(std::vector<WrongProbe>{})) {
      Append(report, some[number].op->name, " style ", some[number].style, " of 0x",
             absl::Hex(some[number].values[value][0]), "\n");
    }
  }
  return report;
}

}  // namespace warpsmith
