// The binary with the mock driver in the place of NVIDIA's.
#pragma once

#include <string>

#include "runtime/device/gpu.h"
#include "tests/testing/command_line.h"

namespace warpsmith {

class MockGpu : public CommandLine {
 protected:
  // A script that runs the binary with these settings of mock_driver.cc, as "mode=3 busy=1". It is
  // also ./mocked in the folder. Writing it again changes the driver of workers that start later.
  Path Mocked(const std::string& settings) {
    std::string script = Cat("#!/bin/sh\nexport LD_LIBRARY_PATH=",
                             ShellWord((WarpsmithBinary().parent_path() / "mock_driver").string()));
    for (const std::string& setting : Split(settings, ' '))
      Append(script, setting.empty() ? "" : " MOCK_", setting);
    Write("mocked", Cat(script, "\nexec ", ShellWord(WarpsmithBinary().string()), " \"$@\"\n"));
    Shell("chmod +x mocked");
    return folder_.path() / "mocked";
  }

  absl::StatusOr<std::unique_ptr<runtime::Gpu>> Open(const std::string& settings) {
    return runtime::Gpu::Open(Mocked(settings), absl::Milliseconds(100));
  }
};

}  // namespace warpsmith
