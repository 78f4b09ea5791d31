// Runs the binary as a user does, in a folder of its own.
#pragma once

#include "support/process.h"
#include "support/text.h"
#include "tests/testing/support.h"
#include "triage/store/store.h"

namespace warpsmith {

class CommandLine : public ::testing::Test {
 protected:
  // Runs a shell command in which `warpsmith` is the binary, and expects this exit status. Of the
  // user cache it sees only the usual toolchain, if that is there, and nvdisasm.
  std::string Shell(const std::string& command, int status = 0) {
    const std::string script =
        Cat("PATH=", ShellWord(WarpsmithBinary().parent_path().string()),
            ":$PATH; export CUDA_HOME=", ShellWord(toolchain_.ptxas.string()),
            " WARPSMITH_NVDISASM=", ShellWord(nvdisasm_.string()), " XDG_CACHE_HOME=$PWD/cache; ",
            command);
    const ProcessResult result = Must(RunProcess(
        {.command = {"/bin/sh", "-c", script}, .folder = folder_.path(), .cpu_seconds = 300}));
    EXPECT_EQ(result.exit_code, status) << command << "\n" << result.output;
    return result.output;
  }
  void Write(const std::string& name, const std::string& content) {
    ASSERT_EQ(WriteFile(folder_.path() / name, content), absl::OkStatus());
  }
  // A ptxas in the folder that dies when its input has `text`.
  void WriteCrashingPtxas(const std::string& text) {
    Write("ptxas", Cat("#!/bin/sh\ngrep -qs ", text, " -- \"$1\" && kill -SEGV $$\nexec ",
                       ShellWord(toolchain_.ptxas.string()), " \"$@\"\n"));
    Shell("chmod +x ptxas");
  }

  // The toolkit "kit", whose ptxas runs a command of sed on its input, unless the level is -O0.
  void WriteFaultyToolkit(const std::string& fault) {
    Shell(Cat("rm -rf kit; mkdir -p kit/bin kit/lib; ln -s ",
              ShellWord(toolchain_.nvrtc.parent_path().string()), "/libnvrtc* kit/lib; ln -s ",
              ShellWord(toolchain_.headers[0].string()), " kit/include"));
    Write(
        "kit/bin/ptxas",
        Cat("#!/bin/sh\ncase \" $* \" in *' -O0 '*) ;; *' kernel.ptx '*) sed -i ", ShellWord(fault),
            " kernel.ptx;; esac\nexec ", ShellWord(toolchain_.ptxas.string()), " \"$@\"\n"));
    Shell("chmod +x kit/bin/ptxas");
  }

  // One that does no work, so that no bug of the real one shows. It runs the shell command
  // `trouble` in the folder that has its input, kernel.ptx. $here is the test's folder.
  void WriteIdlePtxas(const std::string& trouble = "", const std::string& name = "ptxas") {
    Write(name, Cat("#!/bin/sh\n[ \"$1\" = kernel.ptx ] || exec ",
                    ShellWord(toolchain_.ptxas.string()), " \"$@\"\nhere=",
                    ShellWord(folder_.path().string()), "\n", trouble, "\necho > kernel.cubin\n"));
    Shell("chmod +x " + name);
  }
  // An idle one that fails in three ways: on popc, on brev and on a switch. One kernel in ten or so
  // has a switch, so a campaign of any seed meets that. No test may count on its meeting the
  // others.
  void WriteQuickPtxas() {
    WriteIdlePtxas(
        "case $(grep -om1 'popc\\.b32\\|brev\\.b32\\|brx\\.idx' kernel.ptx) in\n"
        "popc*) kill -SEGV $$;; brev*) kill -ABRT $$;; brx*) kill -FPE $$;; esac");
  }
  static constexpr const char* kCrashOnSwitch = "grep -q brx.idx kernel.ptx && kill -SEGV $$";
  // Kernels with casts are never deep or broad, and so are quick to reduce.
  static constexpr const char* kQuickFuzz =
      "warpsmith fuzz --on cpu --toolchain ./ptxas --route ptx --seed 3 --avoid none --features "
      "casts,no-tma,no-cooperation,no-calls --arch sm_90a --baseline-share 0";

  triage::CampaignState StateOf(const std::string& name) {
    return Must(Must(triage::Store::Open(folder_.path() / name, triage::Store::kRead))->Read());
  }

  runtime::Toolchain toolchain_ = Must(routes::FindToolchain());
  Path nvdisasm_ = runtime::FindNvdisasm();
  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
};

}  // namespace warpsmith
