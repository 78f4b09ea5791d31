// These need a GPU, and are skipped without one.

#include "runtime/device/gpu.h"

#include "absl/strings/substitute.h"
#include "ir/launch/launch_text.h"
#include "ir/ops/op_table.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/subject.h"
#include "oracles/judge/verdict.h"
#include "support/text.h"
#include "tests/testing/op_cases.h"
#include "tests/testing/protocols.h"
#include "tests/testing/recorded_copies.h"
#include "tests/testing/support.h"

namespace warpsmith::runtime {
namespace {

class OnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    auto opened = Gpu::Open(WarpsmithBinary(), absl::Milliseconds(200));
    if (!opened.ok()) GTEST_SKIP() << opened.status().message();
    gpu_ = *std::move(opened);
    if (!gpu_->info().Runs(ir::Arch{})) GTEST_SKIP() << "the GPU does not run sm_90a";
  }

  // Runs `body` as kernel k, between two launches of a kernel that stores 7.
  std::vector<RunResult> RunBetweenGoodKernels(const std::string& body,
                                               const ir::Dim3& cluster = {1, 1, 1}) {
    const std::string ptx = PtxKernel(body) +
                            ".visible .entry good(.param .u64 out, .param .u64 in) {\n"
                            ".reg .b64 %a; ld.param.u64 %a, [out]; st.global.b32 [%a], 7; }\n";
    const Compiled cubin = Must(compiler_.Assemble(ptx, {&ir::kPtxLanguage}));
    EXPECT_EQ(cubin.log, "");
    const ir::Launch good{
        .kernel = "good",
        .arguments = {{ir::Argument::kBuffer, Bytes(4)}, {ir::Argument::kBuffer, Bytes(4)}}};
    const ir::Launch tested{
        .kernel = "k", .grid = cluster, .cluster = cluster, .arguments = good.arguments};
    std::vector<RunResult> results =
        Must(gpu_->Run({"", cubin.output, std::array{good, tested, good}}));
    for (const size_t i : {0, 2})
      EXPECT_EQ(results[i].buffers, (std::vector<Bytes>{{7, 0, 0, 0}, Bytes(4)}));
    return results;
  }

  // The emulator goes first, to show that the kernel ends.
  std::vector<Bytes> BuffersOf(const std::string& ptx, const ir::Launch& launch) {
    Must(oracles::ExpectedResults(ptx, {&launch, 1}));
    RunResult result = Must(gpu_->Run(
        {"", Must(compiler_.Assemble(ptx, {&ir::kPtxLanguage})).output, {&launch, 1}}))[0];
    EXPECT_EQ(result.message, "");
    result.buffers.resize(launch.arguments.size());
    return result.buffers;
  }

  routes::ToolchainCompiler compiler_ = RealCompiler();
  std::unique_ptr<Gpu> gpu_;
};

TEST_F(OnGpu, AFaultSpoilsNoOtherKernel) {
  EXPECT_EQ(RunBetweenGoodKernels("trap;")[1].outcome, RunResult::kFault);
}

TEST_F(OnGpu, TheWatchdogStopsASlowKernel) {
  // It would end by itself after two seconds.
  EXPECT_EQ(
      RunBetweenGoodKernels(
          "mov.u64 %q0, %globaltimer;\nAGAIN: mov.u64 %q1, %globaltimer; sub.u64 %q1, %q1, %q0;\n"
          "setp.lt.u64 %p0, %q1, 2000000000; @%p0 bra AGAIN; st.global.b32 [%out], 1;")[1]
          .outcome,
      RunResult::kTimeout);
}

TEST_F(OnGpu, AWritePastABufferHitsItsGuardBand) {
  EXPECT_THAT(RunBetweenGoodKernels("st.global.b32 [%out+4], 1;")[1].message,
              HasSubstr("outside the buffer of argument 0"));
}

TEST_F(OnGpu, SharedMemoryStartsOutPoisoned) {
  const auto results = RunBetweenGoodKernels(
      ".shared .align 4 .b8 s[64]; ld.volatile.shared.b32 %r0, [s]; st.global.b32 [%out], %r0;");
  EXPECT_EQ(results[1].buffers[0], Bytes(4, 0xd3));
}

TEST_F(OnGpu, ClustersAreLaunched) {
  const auto results = RunBetweenGoodKernels(
      "mov.u32 %r0, %cluster_nctarank; st.global.b32 [%out], %r0;", {2, 1, 1});
  EXPECT_EQ(results[1].buffers[0], (Bytes{2, 0, 0, 0}));
}

TEST_F(OnGpu, ProtocolsGiveWhatTheyDoInTheEmulator) {
  for (const Protocol& protocol : Protocols())
    EXPECT_EQ(ToHex(BuffersOf(protocol.Ptx(), protocol.launch())[0]), protocol.output)
        << protocol.name;
}

// To record a new copy, add its line with no answer: this prints the whole line.
TEST_F(OnGpu, CopiesGiveWhatWasRecorded) {
  for (const RecordedCopy& copy : RecordedCopies()) {
    const Bytes answer = BuffersOf(copy.ptx, copy.launch)[copy.buffer];
    EXPECT_TRUE(answer == copy.answer) << copy.question << " " << ToHex(answer);
  }
}

TEST_F(OnGpu, ApproximateInstructionsStayWithinTheirBounds) {
  constexpr size_t kThreads = 1024;
  for (const ir::Op& op : ir::OpTable::Get().all()) {
    if (op.group != ir::Group::kApproximate) continue;
    const std::string value =
        Bits(op.type) == 16 ? "%h" : Cat("%", Bits(op.type) == 32 ? "r" : "q");
    const std::string ptx = PtxKernel(absl::Substitute(
        "mov.u32 %r7, %tid.x; mad.wide.u32 %in, %r7, $0, %in; mad.wide.u32 %out, %r7, $0, %out;"
        "ld.global.b$1 $2$5, [%in]; ld.global.b$1 $2$6, [%in+$0]; $3 $2$5, $2$5$4; st.global.b$1 "
        "[%out], $2$5;",
        SizeOf(op.type), Bits(op.type), value, op.name, op.arity() == 2 ? Cat(", ", value, 1) : "",
        0, 1));
    for (const char* kind : {"edges:", "small:"}) {
      const ir::Launch launch{
          .kernel = "k",
          .block = {kThreads, 1, 1},
          .arguments = {{ir::Argument::kBuffer, Bytes(8 * kThreads)},
                        Must(ir::ParseArgument(Cat(kind, Name(op.type), ":8200"), 1))}};
      const oracles::Buffers expected = Must(oracles::ExpectedResults(ptx, {&launch, 1}))[0];
      const std::vector<Bytes> actual = BuffersOf(ptx, launch);
      const std::vector<oracles::BytePlace> wrong = oracles::WrongBytes(expected, actual);
      EXPECT_EQ(wrong.empty() ? "" : Describe({}, expected, actual, wrong[0]), "")
          << op.name << " " << kind;
    }
  }
}

TEST_F(OnGpu, TheDriversJitBuildsLinksAndRefuses) {
  const routes::ToolchainCompiler jit(
      {Must(routes::FindToolchain("driver", gpu_->info())), WarpsmithBinary()});
  ir::Case test =
      CaseOf("var x: u32\nload x, in[0]\ncall extern { not.b32 x, x }\nstore out[0], x", "07");
  for (const char* words : {"ptx -O0", "ptx -rdc", "cuda -G", "cuda -maxrregcount=32"}) {
    test.build = Must(routes::ParseBuild(ir::BuildWords(words)));
    EXPECT_EQ(
        Must(Examine({&jit, {gpu_.get()}}, Must(oracles::MakeSubject(test)), test.build)).name(),
        "pass")
        << words;
  }
  EXPECT_EQ(Must(jit.Assemble(PtxKernel("frob;"), {&ir::kPtxLanguage})).outcome, Compiled::kReject);
}

TEST_F(OnGpu, EveryOpDoesWhatTheEmulatorSays) {
  for (const ir::Language* language : {&ir::kPtxLanguage, &ir::kCudaLanguage}) {
    EXPECT_EQ(WrongSpellings({&compiler_, {gpu_.get()}}, {language, ir::Level::kO0}), "")
        << language->name;
  }
}

}  // namespace
}  // namespace warpsmith::runtime
