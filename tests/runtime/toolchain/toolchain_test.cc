#include "runtime/toolchain/toolchain.h"

#include "runtime/toolchain/fetch.h"
#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith::runtime {
namespace {

TEST(Toolchain, IsFoundByVersionOrByItsPtxas) {
  const Toolchain usual = Must(routes::FindToolchain());
  EXPECT_TRUE(usual.compiles_cuda());
  EXPECT_EQ(Must(routes::FindToolchain(usual.version.substr(0, usual.version.rfind('.')))).version,
            usual.version);
  EXPECT_EQ(Must(routes::FindToolchain(usual.ptxas)).version, usual.version);
}

TEST(Toolchain, AnOldOneInWheelsIsFoundAndAskedOnlyForWhatItHas) {
  const TemporaryFolder wheels = Must(TemporaryFolder::Make());
  for (const char* file : {"cuda_nvcc/bin/ptxas", "cuda_nvrtc/lib/libnvrtc.so.12",
                           "cuda_runtime/include/cuda_fp8.h"}) {
    const Path path = wheels.path() / "nvidia" / file;
    ASSERT_EQ(MakeFolders(path.parent_path()), absl::OkStatus());
    ASSERT_EQ(WriteFile(path, "#!/bin/sh\necho \"release 12.6, V12.6.85 'sm_80','sm_90a'\""),
              absl::OkStatus());
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  }
  const Toolchain old = Must(routes::FindToolchain(wheels.path() / "nvidia/cuda_nvcc/bin/ptxas"));
  EXPECT_EQ(old.ptx_version, 85);
  EXPECT_EQ(routes::Supports(old, {}), absl::OkStatus());
  for (const auto& [words, missing] :
       {std::pair("sm_120a", "sm_120a"), {"-Ofc=min", "--Ofast-compile"}, {"-rdc", "nvJitLink"}})
    EXPECT_THAT(std::string(routes::Supports(old, Must(routes::ParseBuild({words}))).message()),
                HasSubstr(missing));
}

TEST(Toolchain, TheLauncherThatPipPutsBesideAWheelIsPassedOver) {
  const TemporaryFolder wheels = Must(TemporaryFolder::Make());
  for (const auto& [file, script] :
       {std::pair("bin/ptxas", "exit 1"), {"nvidia/cu13/bin/ptxas", "echo release, V13.5.79"}}) {
    const Path path = wheels.path() / file;
    ASSERT_EQ(MakeFolders(path.parent_path()), absl::OkStatus());
    ASSERT_EQ(WriteFile(path, Cat("#!/bin/sh\n", script)), absl::OkStatus());
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  }
  EXPECT_EQ(Must(OpenToolchain(wheels.path())).version, "13.5.79");
}

TEST(Toolchain, ACommandKeepsItsQuotedWordsAndTakesOnlyTheOptionsItCanBeGiven) {
  const Toolchain command =
      Must(routes::FindToolchain("cmd:'/my tools/cc' \"-DA=$B; x\" {in} -o {out}"));
  EXPECT_THAT(command.front_end,
              ::testing::ElementsAre("/my tools/cc", "-DA=$B; x", "{in}", "-o", "{out}"));
  EXPECT_EQ(Must(routes::FindToolchain(command.selector)).front_end, command.front_end);
  EXPECT_TRUE(command.always_fuses());
  EXPECT_FALSE(routes::Supports(command, Must(routes::ParseBuild({"--ftz=true"}))).ok());
  EXPECT_TRUE(routes::Supports(Must(routes::FindToolchain("cmd:cc {options} {in} -o {out}")),
                               Must(routes::ParseBuild({"--ftz=true"})))
                  .ok());
}

TEST(Toolchain, TheDriverTakesOnlyPtxAsOldAsItself) {
  const Toolchain driver = WithDriver(Must(routes::FindToolchain()), {"a GPU", 90, "12.8"});
  EXPECT_EQ(driver.ptx_version, 87);
  EXPECT_TRUE(routes::Supports(driver, {&ir::kPtxLanguage}).ok());
  EXPECT_FALSE(routes::Supports(driver, {.language = &ir::kPtxLanguage, .arch = {100, "a"}}).ok());
  EXPECT_EQ(driver.compiles_cuda(), Must(routes::FindToolchain()).release() <= 1208);
}

TEST(Toolchain, SaysWhatIsMissing) {
  EXPECT_THAT(ErrorOf(routes::FindToolchain("driver")), HasSubstr("needs a GPU"));
  EXPECT_THAT(ErrorOf(routes::FindToolchain("cmd:cc")), HasSubstr("needs {in} and {out}"));
  for (const char* version : {"12.3", "13", "13..1", "13.0; ls", "../13.0"})
    EXPECT_FALSE(CheckFetchable(version).ok()) << version;
  EXPECT_THAT(ErrorOf(routes::FindToolchain("1.2")),
              HasSubstr("found no CUDA toolchain of version 1.2"));
  EXPECT_THAT(ErrorOf(routes::FindToolchain("/no/such")), HasSubstr("no toolchain at /no/such"));
  EXPECT_THAT(ErrorOf(routes::FindToolchain("/bin/true")),
              HasSubstr("does not answer --version as ptxas does"));
}

}  // namespace
}  // namespace warpsmith::runtime
