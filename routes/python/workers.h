// The Python processes that compile for a route. server.py is their program.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/compile/tool_runner.h"
#include "support/json.h"
#include "support/process.h"

namespace warpsmith::routes {

// Safe to call from many threads. It keeps as many workers as have been busy at once.
class PythonWorkers {
 public:
  // `module` is the text of the route's part of the program.
  explicit PythonWorkers(std::string_view module) : module_(module) {}

  // What a user's file brings, as options: -K and a kernel's name, -I and a folder of modules, -D
  // and a constant, and -T and the type of each argument.
  static Json UserOptions(const std::vector<std::string>& flags);

  // `setting` is a NAME=VALUE that the package reads when it is imported, or else is empty. The
  // output of a compile that fails is any PTX that it had made.
  absl::StatusOr<runtime::Compiled> Compile(const runtime::ToolRunner& tools,
                                            const std::string& source, const Json& options,
                                            const std::string& setting);

 private:
  absl::StatusOr<std::unique_ptr<Process>> Take(const runtime::Toolchain& toolchain,
                                                const std::string& setting);
  // Has a worker compile the kernel.py in `folder`, and says how that ended.
  absl::StatusOr<ProcessResult> Ask(const runtime::ToolRunner& tools, const Json& request,
                                    const Path& folder, const std::string& setting);

  std::string module_;
  std::mutex mutex_;
  std::multimap<std::string, std::unique_ptr<Process>> idle_;  // By setting.
};

}  // namespace warpsmith::routes
