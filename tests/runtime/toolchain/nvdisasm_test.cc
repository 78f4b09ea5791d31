#include "tests/testing/command_line.h"

namespace warpsmith {
namespace {

class FindingNvdisasm : public CommandLine {
 protected:
  // A program that only says that it is this version.
  void WriteNvdisasm(const std::string& folder, const std::string& version) {
    Shell("mkdir -p " + folder);
    Write(folder + "/nvdisasm", Cat("#!/bin/sh\necho 'release, V", version, "'\n"));
    Shell(Cat("chmod +x ", folder, "/nvdisasm"));
  }
  // Its row, as the fakes disassemble nothing.
  std::string Doctor(const std::string& flags = "") {
    return Shell(Cat("unset WARPSMITH_NVDISASM; warpsmith doctor --on cpu ", flags,
                     " 2>&1 | grep ^nvdisasm"));
  }
};

TEST_F(FindingNvdisasm, TheNewestWinsAlsoBesideANamedPtxas) {
  WriteNvdisasm("cache/warpsmith/toolchains/nvdisasm-90.9.1/bin", "90.9.1");
  WriteNvdisasm("cache/warpsmith/toolchains/nvdisasm-90.10.1/nvidia/cu13/bin", "90.10.1");
  EXPECT_THAT(Doctor(), HasSubstr("(90.10.1)"));
  WriteNvdisasm("mine", "91.0.1");
  WriteIdlePtxas("", "mine/ptxas");
  EXPECT_THAT(Doctor("--toolchain mine/ptxas"), HasSubstr("mine/nvdisasm (91.0.1)"));
}

TEST_F(FindingNvdisasm, ToolchainAddFetchesOneIfItLacksOneThatIsNewEnough) {
  WriteNvdisasm("wheel/nvidia/cu13/bin", "99.1.2");
  // It stands in for pip, whose last arguments are --target FOLDER PACKAGE.
  Write("wheel/python3",
        "#!/bin/sh\nwhile [ $# -gt 2 ]; do shift; done\n"
        "[ \"$2\" = nvidia-cuda-nvdisasm ] && cp -r \"$(dirname \"$0\")\" \"$1\"\n");
  const std::string cached = "cache/warpsmith/toolchains/98.0.1";
  Shell(Cat("mkdir -p ", cached, "/bin ", cached, "/lib ", cached, "/include && cd ", cached,
            " && touch lib/libnvrtc.so.98 lib/libnvJitLink.so.98 include/cuda_fp8.h"));
  Write(cached + "/bin/ptxas", "#!/bin/sh\necho 'release, V98.0.1'\n");
  const std::string add =
      Cat("chmod +x wheel/python3 ", cached, "/bin/ptxas; unset WARPSMITH_NVDISASM; ",
          "PATH=$PWD/wheel:$PATH warpsmith toolchain add --with pip ");
  EXPECT_THAT(Shell(add + "98.0"), HasSubstr("fetching nvdisasm"));
  EXPECT_THAT(Shell(add + "98.0"), Not(HasSubstr("fetching")));
  EXPECT_THAT(Shell(add + "nvdisasm"), HasSubstr("nvdisasm-99.1.2/nvidia/cu13/bin/nvdisasm"));
}

}  // namespace
}  // namespace warpsmith
