#include "routes/cute/workers.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "absl/strings/str_format.h"
#include "routes/cute/worker.py.h"
#include "support/bits.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

constexpr std::string_view kDone = "done ";

std::string JsonString(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool is_special = c == '"' || c == '\\' || (c >= 0 && c < ' ');
    quoted += is_special ? absl::StrFormat("\\u%04x", c) : std::string(1, c);
  }
  return quoted + "\"";
}

}  // namespace

absl::StatusOr<std::unique_ptr<Process>> CuteWorkers::Take(const std::string& arch) {
  {
    const std::lock_guard lock(mutex_);
    if (auto idle = idle_.extract(arch)) return std::move(idle.mapped());
  }
  // Isolated from the user's own packages and settings.
  ASSIGN_OR_RETURN(
      Process process,
      Process::Start({.command = {environment_ / "python", "-I", "-S", "-W", "ignore", "-c",
                                  std::string(embedded::worker_py), environment_},
                      .folder = "/",
                      .environment = "CUTE_DSL_ARCH=" + arch}));
  return std::make_unique<Process>(std::move(process));
}

absl::StatusOr<ProcessResult> CuteWorkers::Compile(const Request& request,
                                                   const std::atomic<bool>* stop) {
  MemoryWatch memory(request.megabytes);
  ASSIGN_OR_RETURN(std::unique_ptr<Process> worker, Take(request.arch));
  const std::string line =
      Cat(R"({"folder": )", JsonString(request.folder.string()), R"(, "options": )",
          JsonString(request.options), R"(, "seconds": )", request.cpu_seconds, "}\n");
  // A worker that has died shows below.
  send(worker->socket(), line.data(), line.size(), MSG_NOSIGNAL);
  std::string said;
  while (said.find(kDone) == std::string::npos || !said.ends_with('\n')) {
    if (stop != nullptr && *stop) return absl::CancelledError("stopped");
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
                       .output = ReadFile(request.folder / "log.txt").value_or("")};
  if (result.exit_code != 0) result.memory = memory.Use();
  result.cpu_time = absl::Microseconds(ParseUnsigned(words[2]).value_or(0));
  const std::lock_guard lock(mutex_);
  idle_.emplace(request.arch, std::move(worker));
  return result;
}

}  // namespace warpsmith
