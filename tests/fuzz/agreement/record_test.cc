#include "fuzz/agreement/record.h"

#include "oracles/sass_emulator/sass_emulator.h"
#include "tests/testing/support.h"

namespace warpsmith::fuzz {
namespace {

TEST(SassRecords, TheInterpreterGivesWhatAnH100Did) {
  if (!runtime::FindToolkit("13.0.88").ok()) GTEST_SKIP() << "the records are of CUDA 13.0.88";
  const routes::ToolchainCompiler compiler = RealCompiler("13.0.88");
  oracles::SassEmulator interpreter(runtime::FindNvdisasm());
  int miscompiled = 0;
  for (const Json& record : Must(ReadRecords(Path(WARPSMITH_TEST_DATA) / "sass/h100.jsonl"))) {
    const Comparison comparison = Must(Replay(record, compiler, interpreter));
    EXPECT_EQ(comparison.kind, Comparison::kAgrees) << record["case"] << ": " << comparison.detail;
    miscompiled += comparison.miscompiled ? 1 : 0;
  }
  EXPECT_GT(miscompiled, 0);
}

}  // namespace
}  // namespace warpsmith::fuzz
