#include "routes/cute/workers.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "routes/cute/worker.py.h"
#include "runtime/compile/failure.h"
#include "support/bits.h"
#include "support/json.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

constexpr std::string_view kDone = "done ";

// Of a compile, as worker.py gives them.
enum ExitCode : uint8_t { kCompiled, kCrashed, kUnsupported, kRejected };

}  // namespace

std::string CuteOptions(const ir::Build& build) {
  std::string options = "--gpu-arch " + build.arch.name();
  if (build.level == ir::Level::kDebug) options += " --opt-level 0";
  if (build.Has(ir::BuildOption::kOptLevel1)) options += " --opt-level 1";
  if (build.Has(ir::BuildOption::kOptLevel2)) options += " --opt-level 2";
  if (build.Has(ir::BuildOption::kLineInfo)) options += " --generate-line-info";
  std::string for_ptxas;
  if (build.level < ir::Level::kO3)
    Append(for_ptxas, " --opt-level=", static_cast<int>(build.level));
  if (build.max_registers != 0) Append(for_ptxas, " --maxrregcount=", build.max_registers);
  return for_ptxas.empty() ? options : Cat(options, " --ptxas-options='", for_ptxas.substr(1), "'");
}

absl::StatusOr<std::unique_ptr<Process>> CuteWorkers::Take(const Path& package,
                                                           const std::string& arch) {
  {
    const std::lock_guard lock(mutex_);
    if (auto idle = idle_.extract(arch)) return std::move(idle.mapped());
  }
  // Isolated from the user's own packages and settings.
  ASSIGN_OR_RETURN(Process process,
                   Process::Start({.command = {package / "python", "-I", "-S", "-W", "ignore", "-c",
                                               std::string(embedded::worker_py), package},
                                   .folder = "/",
                                   .environment = "CUTE_DSL_ARCH=" + arch}));
  return std::make_unique<Process>(std::move(process));
}

absl::StatusOr<ProcessResult> CuteWorkers::Ask(const runtime::ToolRunner& tools, const Path& folder,
                                               const ir::Build& build) {
  // Python traces a kernel far more slowly than NVRTC reads one.
  constexpr int kSlowness = 3;
  MemoryWatch memory(tools.megabytes);
  ASSIGN_OR_RETURN(std::unique_ptr<Process> worker,
                   Take(tools.toolchain.package, build.arch.name()));
  const Json request = {{"folder", folder.string()},
                        {"options", CuteOptions(build)},
                        {"seconds", kSlowness * tools.cpu_seconds}};
  const std::string line = Dump(request, -1) + "\n";
  // A worker that has died shows below.
  send(worker->socket(), line.data(), line.size(), MSG_NOSIGNAL);
  std::string said;
  while (said.find(kDone) == std::string::npos || !said.ends_with('\n')) {
    if (tools.stop != nullptr && *tools.stop) return absl::CancelledError("stopped");
    pollfd readable{worker->socket(), POLLIN, 0};
    if (poll(&readable, 1, 100) <= 0) {
      if (memory.Look(worker->Megabytes()))
        return ProcessResult{.exit_code = -1, .memory = memory.Use()};
      continue;
    }
    std::array<char, 4096> chunk{};
    const ssize_t count = read(worker->socket(), chunk.data(), chunk.size());
    // The OOM killer may choose the worker in the place of its child.
    if (count <= 0 && memory.Use().oom_killer_ran)
      return ProcessResult{.exit_code = -1, .signal = SIGKILL, .memory = memory.Use()};
    if (count <= 0) return absl::UnavailableError(Cat("the worker of CuTe DSL ended: ", said));
    said.append(chunk.data(), count);
  }
  said.pop_back();
  std::vector<std::string> words = Split(said.substr(said.rfind(kDone)), ' ');
  words.resize(3);
  const auto status = static_cast<int>(ParseUnsigned(words[1]).value_or(SIGKILL));
  ProcessResult result{.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                       .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                       .output = ReadFile(folder / "log.txt").value_or("")};
  if (result.exit_code != 0) result.memory = memory.Use();
  result.cpu_time = absl::Microseconds(ParseUnsigned(words[2]).value_or(0));
  const std::lock_guard lock(mutex_);
  idle_.emplace(build.arch.name(), std::move(worker));
  return result;
}

absl::StatusOr<runtime::Compiled> CuteWorkers::Compile(const runtime::ToolRunner& tools,
                                                       const std::string& source,
                                                       const ir::Build& build) {
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  RETURN_IF_ERROR(WriteFile(folder.path() / "kernel.py", source));
  ASSIGN_OR_RETURN(const ProcessResult result, Ask(tools, folder.path(), build));
  RETURN_IF_ERROR(runtime::CheckRoom(folder.path()));
  if (result.exit_code == kCompiled) {
    runtime::Compiled compiled{.log = result.output, .cpu_time = result.cpu_time};
    ASSIGN_OR_RETURN(compiled.output, ReadFile(folder.path() / "kernel.ptx"));
    ASSIGN_OR_RETURN(compiled.cubin, ReadFile(folder.path() / "kernel.cubin"));
    return compiled;
  }
  std::optional<runtime::Compiled::Outcome> by_exit;
  if (result.exit_code == kCrashed) by_exit = runtime::Compiled::kCrash;
  if (result.exit_code == kUnsupported) by_exit = runtime::Compiled::kUnsupported;
  if (result.exit_code == kRejected) by_exit = runtime::Compiled::kReject;
  return runtime::After(result.cpu_time, runtime::JudgeFailure("CuTe DSL", result, by_exit));
}

}  // namespace warpsmith::routes
