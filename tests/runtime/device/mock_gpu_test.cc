// The GPU worker and the driver's JIT, against the mock driver.

#include "tests/testing/mock_gpu.h"

#include "fuzz/campaign/campaign.h"
#include "runtime/cubin/cubin.h"
#include "runtime/device/device_pool.h"
#include "tests/testing/fakes.h"

namespace warpsmith::runtime {
namespace {

using ::testing::AllOf;

absl::StatusOr<RunResult> Bump(Executor& device, const std::string& cubin = "cubin") {
  const ir::Launch launch{.kernel = "bump", .arguments = {{ir::Argument::kBuffer, {1, 2}}}};
  absl::StatusOr<std::vector<RunResult>> results = device.Run({"", cubin, {&launch, 1}});
  if (!results.ok()) return results.status();
  return results->front();
}

TEST_F(MockGpu, AKernelsOwnExceptionsAreFaults) {
  for (const int result : {700, 710, 714, 715, 716, 717, 718, 719, 721}) {
    const RunResult run = Must(Bump(*Must(Open(Cat("cuStreamQuery=", result)))));
    EXPECT_EQ(run.outcome, RunResult::kFault);
    EXPECT_EQ(run.message, Cat("MOCK_ERROR_", result));
  }
  EXPECT_EQ(Must(Bump(*Must(Open("cuStreamQuery=600")))).outcome, RunResult::kTimeout);
}

TEST_F(MockGpu, ErrorsOfTheHardwareOrTheSystemAreNoResult) {
  for (const int result : {4, 214, 220, 226, 304, 802, 806, 810, 911, 999, 12345})
    EXPECT_TRUE(absl::IsAborted(Bump(*Must(Open(Cat("cuStreamQuery=", result)))).status()))
        << result;
  for (const char* call : {"load", "cuMemAlloc", "cuMemcpyHtoD", "cuModuleGetFunction",
                           "cuFuncGetAttribute", "cuLaunchKernelEx", "cuMemcpyDtoH"}) {
    const absl::Status error = Bump(*Must(Open(Cat(call, "=214")))).status();
    EXPECT_TRUE(absl::IsAborted(error)) << call;
    EXPECT_THAT(std::string(error.message()), AllOf(HasSubstr("ECC"), HasSubstr("reset the GPU")));
  }
  for (const char* call : {"cuInit", "cuDeviceGetAttribute", "cuDevicePrimaryCtxRetain"})
    EXPECT_TRUE(absl::IsAborted(Open(Cat(call, "=214")).status())) << call;
}

TEST_F(MockGpu, HavingNoGpuIsNoBrokenMachine) {
  for (const char* settings : {"cuInit=100", "cuInit=34"})
    EXPECT_TRUE(absl::IsUnavailable(Open(settings).status())) << settings;
}

TEST_F(MockGpu, ABrokenGpuGetsNoMoreWorkAndAPoolDoesNotHideIt) {
  const std::unique_ptr<Gpu> broken = Must(Open("cuStreamQuery=214"));
  const std::unique_ptr<Gpu> sound = Must(Open(""));
  DevicePool pool({broken.get(), sound.get()});
  // By the second time, a fresh worker would work.
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(absl::IsAborted(Bump(pool).status()));
}

TEST_F(MockGpu, AnEccErrorStopsACampaignAtOnceWithNothingFiled) {
  const std::unique_ptr<Gpu> gpu = Must(Open("cuStreamQuery=214"));
  const FakePtxas ptxas(
      [](const std::string& ptx, const ir::Build&) { return Compiled{.output = ptx}; });
  const fuzz::Campaign::Options options{
      {.seed = 1, .routes = {&routes::PtxRoute()}, .toolchains = {toolchain_}},
      {{{toolchain_, {&ptxas, {gpu.get()}}}}},
      1,
      2};
  const std::unique_ptr<triage::Store> store =
      Must(triage::Store::Open(folder_.path() / "night", triage::Store::kRun));
  std::atomic<bool> stop = false;
  EXPECT_THAT(fuzz::Campaign(options, *store, stop).Run([] {}).ToString(), HasSubstr("ECC"));
  const triage::CampaignState state = Must(store->Read());
  for (const char* total : {"cases", "failing_cases", "tool_errors"})
    EXPECT_EQ(state.total(total), 0) << total;
}

TEST_F(MockGpu, AnEccErrorEndsACommandWithStatusTwo) {
  Mocked("cuStreamQuery=214");
  Write("k.ws", CaseText("var x: u32\nload x, in[0]\nstore out[0], x"));
  for (const char* command : {"check k.ws", "run k.ws", "fuzz --route ptx --cases 1"})
    EXPECT_THAT(Shell(Cat("./mocked ", command, " --on gpu"), 2), HasSubstr("ECC")) << command;
}

TEST_F(MockGpu, ALaunchThatIsRefusedOrThatADisplayCutsShortIsNotJudged) {
  for (const int result : {1, 2, 701, 912})
    EXPECT_EQ(Must(Bump(*Must(Open(Cat("cuLaunchKernelEx=", result))))).outcome,
              RunResult::kRefused);
  const std::unique_ptr<Gpu> gpu = Must(Open("display=1 cuStreamQuery=702"));
  EXPECT_TRUE(gpu->info().has_watchdog);
  Mocked("display=1");
  const RunResult run = Must(Bump(*gpu));
  EXPECT_EQ(run.outcome, RunResult::kRefused);
  EXPECT_THAT(run.message, HasSubstr("display's watchdog"));
  EXPECT_EQ(Must(Bump(*gpu)).buffers, (std::vector<Bytes>{{2, 2}}));
}

TEST_F(MockGpu, AToolkitNewerThanTheDriverIsNamed) {
  std::string cubin = Must(RealCompiler().Assemble(PtxKernel(""), {&ir::kPtxLanguage})).output;
  EXPECT_EQ(ReleaseOfCubin(cubin), toolchain_.release());
  // As CUDA 12.9 marks it.
  cubin[8] = 7;
  cubin[20] = static_cast<char>(129);
  const auto names = [](const char* driver) {
    return AllOf(HasSubstr("CUDA 12.9, which is newer than the driver"),
                 HasSubstr(Cat("toolchain add ", driver)));
  };
  EXPECT_THAT(ErrorOf(Bump(*Must(Open("version=11080")), cubin)), names("11.8"));
  for (const char* call : {"load", "cuModuleGetFunction", "cuLaunchKernelEx"})
    EXPECT_THAT(ErrorOf(Bump(*Must(Open(Cat("version=12040 ", call, "=200"))), cubin)),
                names("12.4"));
  EXPECT_EQ(Must(Bump(*Must(Open("version=12040")), cubin)).outcome, RunResult::kOk);
  EXPECT_THAT(ErrorOf(Bump(*Must(Open("version=12090 load=200")), cubin)),
              AllOf(HasSubstr("MOCK_ERROR_200"), Not(HasSubstr("newer"))));
}

TEST_F(MockGpu, AGpuThatIsProhibitedOrTakenSaysSo) {
  EXPECT_THAT(ErrorOf(Open("mode=2")), HasSubstr("compute mode is prohibited"));
  EXPECT_THAT(ErrorOf(Open("mode=3 busy=1000")), HasSubstr("exclusive-process mode"));
  EXPECT_EQ(Open("mode=3 busy=1").status(), absl::OkStatus());
}

TEST_F(MockGpu, TheJitAndTheWorkerTakeTurnsOnAnExclusiveGpu) {
  const std::string settings = Cat("mode=3 lock=", (folder_.path() / "lock").string());
  const std::unique_ptr<Gpu> gpu = Must(Open(settings));
  const routes::ToolchainCompiler jit({WithDriver(toolchain_, gpu->info()), Mocked(settings)});
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(jit.Assemble(PtxKernel(""), {&ir::kPtxLanguage}).status(), absl::OkStatus());
    EXPECT_EQ(Bump(*gpu).status(), absl::OkStatus());
    EXPECT_EQ(gpu->Run({"", "cubin", std::array{ir::Launch{"k"}}, true}).status(),
              absl::OkStatus());
  }
}

TEST_F(MockGpu, TheJitIsBlamedOnlyForWhatItSaysOfThePtx) {
  const Toolchain driver = WithDriver(toolchain_, Must(Open(""))->info());
  const auto assemble = [&](const char* settings) {
    return routes::ToolchainCompiler({driver, Mocked(settings)})
        .Assemble(PtxKernel(""), {&ir::kPtxLanguage});
  };
  EXPECT_EQ(Must(assemble("log=error cuLinkAddFile=218")).outcome, Compiled::kReject);
  EXPECT_EQ(Must(assemble("log=error cuLinkComplete=999")).outcome, Compiled::kReject);
  EXPECT_EQ(Must(assemble("cuLinkComplete=2")).outcome, Compiled::kResourceLimit);
  EXPECT_THAT(ErrorOf(assemble("log=error cuLinkAddFile=222")), HasSubstr("newer than the driver"));
  for (const char* settings : {"log=error cuLinkComplete=214", "cuLinkComplete=999", "cuInit=803"})
    EXPECT_TRUE(absl::IsAborted(assemble(settings).status())) << settings;
}

TEST_F(MockGpu, ALargeClusterIsAskedFor) {
  const ir::Launch launch{.kernel = "k", .grid = {16, 1, 1}, .cluster = {16, 1, 1}};
  EXPECT_EQ(Must(Must(Open(""))->Run({"", "cubin", {&launch, 1}}))[0].message, "");
}

TEST_F(MockGpu, LaunchesNeverBlock) {
  Write("blocking", Cat("#!/bin/sh\nCUDA_LAUNCH_BLOCKING=1 exec ", ShellWord(Mocked("").string()),
                        " \"$@\"\n"));
  Shell("chmod +x blocking");
  EXPECT_EQ(Bump(*Must(Gpu::Open(folder_.path() / "blocking", absl::Minutes(1)))).status(),
            absl::OkStatus());
}

TEST_F(MockGpu, TwoBuffersOfTheLargestSizeTravelWhole) {
  ir::Launch launch{.kernel = "bump"};
  for (const uint8_t last : {7, 9}) {
    launch.arguments.push_back({ir::Argument::kBuffer, Bytes(size_t{256} << 20)});
    launch.arguments.back().bytes.back() = last;
  }
  const std::vector<RunResult> results = Must(Must(Open(""))->Run({"", "cubin", {&launch, 1}}));
  launch.arguments[0].bytes[0] = 1;
  ASSERT_EQ(results[0].buffers.size(), 2);
  for (const size_t i : {0, 1}) EXPECT_TRUE(results[0].buffers[i] == launch.arguments[i].bytes);
}

TEST(DeviceInfo, TegraRunsOnlyItsOwnMachineCode) {
  EXPECT_TRUE(DeviceInfo{.capability = 89}.Runs({86, ""}));
  EXPECT_FALSE(DeviceInfo{.capability = 87}.Runs({86, ""}));
  EXPECT_TRUE(DeviceInfo{.capability = 87}.Runs({87, ""}));
}

using ArmToolkit = CommandLine;

TEST_F(ArmToolkit, IsFoundInEachLayout) {
  int number = 0;
  for (const char* libraries :
       {"lib/aarch64-linux-gnu", "targets/aarch64-linux/lib", "targets/sbsa-linux/lib"}) {
    const std::string root = Cat("cuda", ++number);
    Shell(Cat("mkdir -p ", root, "/bin ", root, "/", libraries, "; cd ", root,
              "; ln -s $CUDA_HOME bin; cd ", libraries,
              "; touch libnvrtc.so.13 libnvJitLink.so.13"));
    const Toolchain found = Must(OpenToolchain(folder_.path() / root));
    EXPECT_THAT(found.nvrtc.string(), HasSubstr(libraries));
    EXPECT_THAT(found.linker.string(), HasSubstr(libraries));
  }
}

TEST_F(MockGpu, ABrokenGpuIsNoReasonToFallBackToTheCpu) {
  Write("k.ptx", PtxKernel("st.global.b32 [%out], 7;"));
  Mocked("cuDevicePrimaryCtxRetain=214");
  EXPECT_THAT(Shell("./mocked run k.ptx --arg zeros:4 --arg zeros:4", 2), HasSubstr("ECC"));
}

}  // namespace
}  // namespace warpsmith::runtime
