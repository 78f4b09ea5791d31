#include "fuzz/agreement/survey.h"

#include "oracles/sass_emulator/sass_emulator.h"
#include "tests/testing/mock_gpu.h"

namespace warpsmith::fuzz {
namespace {

// A GPU that computes the complement of all that the interpreter does.
class ContraryGpu : public runtime::ExecutorWrapper {
 public:
  using ExecutorWrapper::ExecutorWrapper;
  Reach reach() const override { return kHardware; }
  absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
    std::vector<runtime::RunResult> results = Must(ExecutorWrapper::Run(job));
    for (runtime::RunResult& result : results) {
      for (uint8_t& byte : result.buffers.at(0)) byte = ~byte;
    }
    return results;
  }
};

class SassSurvey : public MockGpu {
 protected:
  // Leaves the records in the file `records`.
  Tally SurveyOn(runtime::Executor& gpu) {
    std::atomic<bool> stop = false;
    Survey survey({.plan = {.seed = 1, .routes = {&routes::PtxRoute()}, .toolchains = {toolchain_}},
                   .compilers = {&compiler_},
                   .interpreter = &interpreter_,
                   .gpu = &gpu,
                   .cases = 3,
                   .out = folder_.path() / "out",
                   .record_share = 1},
                  stop);
    EXPECT_EQ(survey.Run([] {}), absl::OkStatus());
    Write("records", survey.records());
    return survey.tally();
  }

  oracles::SassEmulator interpreter_{nvdisasm_};
  routes::ToolchainCompiler compiler_ = RealCompiler();
};

TEST_F(SassSurvey, AgreesWithAGpuThatIsTheInterpreterAndReplaysItsRecords) {
  const Tally tally = SurveyOn(interpreter_);
  EXPECT_EQ(tally.kernels, 3);
  EXPECT_EQ(tally.disagreements, 0);
  ASSERT_GT(tally.compared, 0);
  std::vector<Json> records = Must(ReadRecords(folder_.path() / "records"));
  ASSERT_EQ(std::ssize(records), tally.compared);
  EXPECT_THAT(Shell("warpsmith doctor --sass --replay records"), HasSubstr("disagreements  0"));
  records[0]["code"] = "another";
  EXPECT_EQ(Must(Replay(records[0], compiler_, interpreter_)).kind, Comparison::kNotBuilt);
}

TEST_F(SassSurvey, WritesOutWhatDisagrees) {
  ContraryGpu gpu(interpreter_);
  const Tally tally = SurveyOn(gpu);
  ASSERT_GT(tally.compared, 0);
  EXPECT_EQ(tally.disagreements, tally.compared);
  EXPECT_THAT(Shell("cat out/1-?.json"), HasSubstr("\"gpu_repeats\": true"));
  Shell("for file in out/1-?.ws; do warpsmith run $file --on cpu || exit; done");
  EXPECT_THAT(Shell("warpsmith doctor --sass --replay records", 1),
              HasSubstr(Cat("disagreements  ", tally.compared)));
}

TEST_F(SassSurvey, RefusesBadUsage) {
  Mocked("cuInit=100");
  EXPECT_THAT(Shell("./mocked doctor --sass", 2), HasSubstr("--sass needs a GPU"));
  EXPECT_THAT(Shell("warpsmith doctor --cases 3", 2), HasSubstr("requires --sass"));
  Write("records", "{\"ws\": 1}\n");
  EXPECT_THAT(Shell("warpsmith doctor --sass --replay records", 2), HasSubstr("line 1"));
}

}  // namespace
}  // namespace warpsmith::fuzz
