#include "generators/program/generate.h"
#include "runtime/device/gpu.h"
#include "support/parallel.h"
#include "support/text.h"
#include "tests/testing/command_line.h"
#include "triage/export/export.h"

namespace warpsmith::triage {
namespace {

class Reproducers : public CommandLine {
 protected:
  void SetUp() override {
    if (!IsFile(tools_ / "nvcc")) GTEST_SKIP() << "the toolchain has no nvcc";
  }

  // Builds it in a folder of that name, and gives the start of a command that runs there.
  std::string Built(const std::string& name, const oracles::Subject& subject,
                    const ir::Build& build, const runtime::Toolchain& toolchain = {}) {
    const routes::Reproducer made = ReproducerOf(
        {.title = "a */ title \\", .subject = subject, .bad = build, .toolchain = toolchain});
    const std::string there = Cat("cd ", name, " && ");
    Shell("mkdir " + name);
    for (const auto& [file, content] : made.files) Write(Cat(name, "/", file), content);
    Shell(Cat(there, "export PATH=", ShellWord(tools_.string()),
              ":$PATH NVCC_APPEND_FLAGS=--no-compress && ", made.bad.build));
    return there;
  }

  static std::pair<oracles::Subject, ir::Build> Generated(
      uint64_t seed, const char* words, const std::vector<std::string>& features) {
    const ir::Build build = Must(routes::ParseBuild(ir::BuildWords(words)));
    return {Must(oracles::MakeSubject(
                generators::GenerateCase(seed, Must(ir::ParseFeatures(features, {})), build))),
            build};
  }

  Path tools_ = toolchain_.ptxas.parent_path();
};

TEST_F(Reproducers, BuildWithNvccAloneByEitherRoute) {
  for (const char* words : {"ptx -O1 -rdc", "cuda -O2"}) {
    const auto [subject, build] = Generated(3, words, {"tma", "calls"});
    Shell(Built(std::string(build.language->name), subject, build) + "grep -q .text.k0 bad");
  }
}

TEST_F(Reproducers, BuildWithAMapInConstantMemory) {
  for (uint64_t seed = 0;; ++seed) {
    const auto [subject, build] = Generated(seed, "cuda -O2", {"tma"});
    if (subject.source.find("\n__constant__ warpsmith::TensorMap") == std::string::npos) continue;
    Shell(Built("constant", subject, build) + "grep -q .text.k0 bad");
    return;
  }
}

TEST_F(Reproducers, UseTheFrontEndThatIsAtFault) {
  const runtime::Toolchain clang =
      runtime::WithKindOfItsName({.label = "clang-19", .selector = "clang++-19"});
  const auto [subject, build] =
      Generated(3, "cuda -O2 -rdc", {"calls", "no-tma", "no-cooperation"});
  const std::string there = Built("clang", subject, build, clang);
  Shell(there +
        "grep -q 'LLVM NVPTX' bad*.ptx && grep -q .text.k0 bad.cubin && ! grep -q .text.k0 bad");
}

TEST_F(Reproducers, LeaveTheMachineCodeToTheDriverIfThatIsAtFault) {
  const auto [subject, build] = Generated(3, "ptx -O3", {});
  EXPECT_THAT(
      ReproducerOf(
          {.subject = subject, .bad = build, .toolchain = {.kind = runtime::Toolchain::kDriver}})
          .bad.build,
      HasSubstr("code=compute_90a"));
}

TEST_F(Reproducers, TakePtxInAnyLayout) {
  const oracles::Subject subject{.ptx = R"x(/* a comment
      .version 1.0 */ .version 8.0 .target
      sm_90a .address_size 64 .visible .entry k0() { // )ptx"
      .pragma "nounroll"; ret; })x"};
  Shell(Built("layout", subject, {&ir::kPtxLanguage}) + "grep -q .text.k0 bad");
}

TEST_F(Reproducers, OnGpuTheyPassUnlessTheAnswerIsWrong) {
  if (!runtime::Gpu::Open(WarpsmithBinary(), absl::Seconds(2)).ok()) GTEST_SKIP() << "no GPU";
  constexpr std::array kBuilds = {"ptx -O0",       "cuda -G",  "ptx -O0 -rdc",
                                  "cuda -O0 -rdc", "cuda -O0", "ptx -O0 name=cutlass"};
  std::vector<std::string> folders(2 * kBuilds.size());
  ASSERT_EQ(ParallelFor(folders.size(), AllowedCores(),
                        [&](size_t i) {
                          auto [subject, build] = Generated(
                              i, kBuilds[i / 2], {i % 2 == 0 ? "tma" : "cooperation", "calls"});
                          if (i == 0) subject.expected[0][1][0].bits ^= 1;
                          // One kernel is compiled apart from the program that loads it.
                          folders[i] =
                              Built(Cat(i), subject, build,
                                    i != 9 ? toolchain_
                                           : Must(runtime::WithCommand(
                                                 toolchain_, "nvcc -ptx {options} {in} -o {out}")));
                          return absl::OkStatus();
                        }),
            absl::OkStatus());
  for (size_t i = 0; i < folders.size(); ++i)
    EXPECT_THAT(Shell(folders[i] + "./bad", i == 0 ? 1 : 0), HasSubstr(i == 0 ? "FAIL" : "PASS"));
}

}  // namespace
}  // namespace warpsmith::triage
