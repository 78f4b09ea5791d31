#include "routes/python/workers.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "routes/python/server.py.h"
#include "runtime/compile/failure.h"
#include "support/bits.h"
#include "support/json.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

constexpr std::string_view kDone = "done ";

// Of a compile, as server.py gives them.
enum ExitCode : uint8_t { kCompiled, kCrashed, kUnsupported, kRejected };

}  // namespace

Json PythonWorkers::UserOptions(const std::vector<std::string>& flags) {
  Json options = {{"kernel", ""},
                  {"folders", Json::array()},
                  {"defines", Json::array()},
                  {"types", Json::array()}};
  for (const std::string& flag : flags) {
    if (flag.starts_with("-K")) options["kernel"] = flag.substr(2);
    for (const auto& [start, key] :
         {std::pair("-I", "folders"), {"-D", "defines"}, {"-T", "types"}}) {
      if (flag.starts_with(start)) options[key].push_back(flag.substr(2));
    }
  }
  return options;
}

absl::StatusOr<std::unique_ptr<Process>> PythonWorkers::Take(const runtime::Toolchain& toolchain,
                                                             const std::string& setting) {
  {
    const std::lock_guard lock(mutex_);
    if (auto idle = idle_.extract(setting)) return std::move(idle.mapped());
  }
  // A package of the cache is isolated from the user's own packages and settings.
  const bool is_cached = toolchain.front_end.empty();
  std::vector<std::string> command = toolchain.front_end;
  if (is_cached) command = {toolchain.package / "python", "-I", "-S"};
  Extend(command, {"-W", "ignore", "-c", std::string(embedded::server_py), module_});
  if (is_cached) command.push_back(toolchain.package);
  ASSIGN_OR_RETURN(Process process,
                   Process::Start({.command = command, .folder = "/", .environment = setting}));
  return std::make_unique<Process>(std::move(process));
}

absl::StatusOr<ProcessResult> PythonWorkers::Ask(const runtime::ToolRunner& tools,
                                                 const Json& request, const Path& folder,
                                                 const std::string& setting) {
  MemoryWatch memory(tools.megabytes);
  ASSIGN_OR_RETURN(std::unique_ptr<Process> worker, Take(tools.toolchain, setting));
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
    if (count <= 0)
      return absl::UnavailableError(
          Cat("the worker of ", tools.toolchain.name(), " ended: ", said));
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
  idle_.emplace(setting, std::move(worker));
  return result;
}

absl::StatusOr<runtime::Compiled> PythonWorkers::Compile(const runtime::ToolRunner& tools,
                                                         const std::string& source,
                                                         const Json& options,
                                                         const std::string& setting) {
  // Python traces a kernel far more slowly than NVRTC reads one.
  constexpr int kSlowness = 3;
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  RETURN_IF_ERROR(WriteFile(folder.path() / "kernel.py", source));
  const Json request = {{"folder", folder.path().string()},
                        {"options", options},
                        {"seconds", kSlowness * tools.cpu_seconds}};
  ASSIGN_OR_RETURN(const ProcessResult result, Ask(tools, request, folder.path(), setting));
  RETURN_IF_ERROR(runtime::CheckRoom(folder.path()));
  if (result.exit_code == kCompiled) {
    runtime::Compiled compiled{.log = result.output, .cpu_time = result.cpu_time};
    ASSIGN_OR_RETURN(compiled.output, ReadFile(folder.path() / "kernel.ptx"));
    compiled.cubin = ReadFile(folder.path() / "kernel.cubin").value_or("");
    return compiled;
  }
  std::optional<runtime::Compiled::Outcome> by_exit;
  if (result.exit_code == kCrashed) by_exit = runtime::Compiled::kCrash;
  if (result.exit_code == kUnsupported) by_exit = runtime::Compiled::kUnsupported;
  if (result.exit_code == kRejected) by_exit = runtime::Compiled::kReject;
  ASSIGN_OR_RETURN(runtime::Compiled failed,
                   runtime::After(result.cpu_time, runtime::JudgeFailure(
                                                       std::string(tools.toolchain.language->title),
                                                       result, by_exit)));
  failed.output = ReadFile(folder.path() / "kernel.ptx").value_or("");
  return failed;
}

}  // namespace warpsmith::routes
