// The Python processes that compile CuTe DSL. routes/cute/worker.py is their program.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "support/process.h"

namespace warpsmith {

// Safe to call from many threads. It keeps as many workers as have been busy at once.
class CuteWorkers {
 public:
  enum ExitCode : uint8_t { kCompiled, kCrashed, kUnsupported, kRejected };

  struct Request {
    Path folder;  // With kernel.py.
    std::string arch;
    std::string options;
    int cpu_seconds = 0;
    int megabytes = 0;
  };

  // `environment` is a toolchain's folder.
  explicit CuteWorkers(Path environment) : environment_(std::move(environment)) {}

  // How the compile ended, with its log.
  absl::StatusOr<ProcessResult> Compile(const Request& request, const std::atomic<bool>* stop);

 private:
  absl::StatusOr<std::unique_ptr<Process>> Take(const std::string& arch);

  Path environment_;
  std::mutex mutex_;
  std::multimap<std::string, std::unique_ptr<Process>>
      idle_;  // The DSL reads its target at import.
};

}  // namespace warpsmith
