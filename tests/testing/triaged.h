// Takes one failing case through triage, as a campaign would.
#pragma once

#include "tests/testing/support.h"
#include "triage/triage.h"

namespace warpsmith {

// Its result needs max.u32, among ops that a reducer can drop.
inline ir::Case CaseWithMaximum(const std::string& build) {
  ir::Case test = CaseOf(
      "var x: u32 var y: u32 load x, in[0] load y, in[4] mul.lo.u32 y, y, y "
      "max.u32 x, x, y store out[0], x store out[4], y",
      "0300000005000000");
  test.build = Must(routes::ParseBuild(ir::BuildWords(build)));
  return test;
}

// The findings, which are stored in `folder`. The first configuration shows the failure.
inline std::vector<triage::Finding> Triaged(const ir::Case& test,
                                            const std::vector<triage::Configuration>& configs,
                                            const Path& folder) {
  const std::unique_ptr<triage::Store> store =
      Must(triage::Store::Open(folder, triage::Store::kRun));
  triage::Triage triage({.configs = configs, .home = test.build.arch}, *store);
  EXPECT_EQ(triage.Load(), absl::OkStatus());
  EXPECT_EQ(
      store->RecordBatch(0, 1, {}, {{test, Must(triage::ExamineCase(configs[0].testbed, test))}}),
      absl::OkStatus());
  while (Must(triage.Step({}, [](const triage::Finding&) {}))) {
  }
  return Must(store->Read()).findings;
}

}  // namespace warpsmith
