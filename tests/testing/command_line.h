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
  // user cache it sees only the usual toolchain, if that is there.
  std::string Shell(const std::string& command, int status = 0) {
    const std::string script =
        Cat("PATH=", ShellWord(WarpsmithBinary().parent_path().string()),
            ":$PATH; export CUDA_HOME=", ShellWord(toolchain_.ptxas.string()),
            " XDG_CACHE_HOME=$PWD/cache; ", command);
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

  // One that does no work, and fails in three ways: on popc, on brev and on bfind.
  void WriteQuickPtxas() {
    Write("ptxas", Cat("#!/bin/sh\n[ \"$1\" = kernel.ptx ] || exec ",
                       ShellWord(toolchain_.ptxas.string()), " \"$@\"\n",
                       "case $(grep -om1 'popc\\.b32\\|brev\\.b32\\|bfind\\.u32' kernel.ptx) in\n"
                       "popc*) kill -SEGV $$;; brev*) kill -ABRT $$;; bfind*) kill -FPE $$;; "
                       "esac\necho > kernel.cubin\n"));
    Shell("chmod +x ptxas");
  }
  static constexpr const char* kQuickFuzz =
      "warpsmith fuzz --on cpu --toolchain ./ptxas --route ptx --seed 3 --avoid none --features "
      "no-tma,no-cooperation,no-calls --arch sm_90a --baseline-share 0";

  triage::CampaignState StateOf(const std::string& name) {
    return Must(Must(triage::Store::Open(folder_.path() / name, triage::Store::kRead))->Read());
  }

  runtime::Toolchain toolchain_ = Must(routes::FindToolchain());
  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
};

}  // namespace warpsmith
