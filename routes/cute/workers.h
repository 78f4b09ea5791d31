// The Python processes that compile CuTe DSL. worker.py is their program.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/compile/tool_runner.h"
#include "support/process.h"

namespace warpsmith::routes {

// As cute.compile takes them.
std::string CuteOptions(const ir::Build& build);

// Safe to call from many threads. It keeps as many workers as have been busy at once.
class CuteWorkers {
 public:
  absl::StatusOr<runtime::Compiled> Compile(const runtime::ToolRunner& tools,
                                            const std::string& source, const ir::Build& build);

 private:
  absl::StatusOr<std::unique_ptr<Process>> Take(const Path& package, const std::string& arch);
  // Has a worker compile the kernel.py in `folder`, and says how that ended.
  absl::StatusOr<ProcessResult> Ask(const runtime::ToolRunner& tools, const Path& folder,
                                    const ir::Build& build);

  std::mutex mutex_;
  // By target, which the DSL reads at import.
  std::multimap<std::string, std::unique_ptr<Process>> idle_;
};

}  // namespace warpsmith::routes
