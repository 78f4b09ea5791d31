#include "support/janitor.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "absl/time/clock.h"
#include "support/bits.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::inline support {
namespace {

// Says whether there was any.
bool KillThoseUsing(const Path& folder) {
  const std::string variable = "TMPDIR=" + folder.string();
  const auto is_within = [&](const std::string& one) {
    return one == variable || one.starts_with(variable + "/");
  };
  bool found = false;
  for (const Path& entry : EntriesOf("/proc")) {
    const std::optional<uint64_t> pid = ParseUnsigned(entry.filename().string());
    if (!pid ||
        std::ranges::none_of(Split(ReadFile(entry / "environ").value_or(""), '\0'), is_within))
      continue;
    kill(static_cast<pid_t>(*pid), SIGKILL);
    found = true;
  }
  return found;
}

}  // namespace

void EndProcessesIn(const Path& folder) {
  constexpr int kMostRounds = 100;
  // One may start another as it goes.
  for (int round = 0; round < kMostRounds && KillThoseUsing(folder); ++round)
    absl::SleepFor(absl::Milliseconds(10));
}

absl::StatusOr<Janitor> Janitor::Start(const Path& worker) {
  ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Make());
  ASSIGN_OR_RETURN(Process process,
                   Process::Start({.command = {worker, "janitor-worker", folder.path()}}));
  setenv("TMPDIR", folder.path().c_str(), 1);
  return Janitor(std::move(folder), std::move(process));
}

absl::StatusOr<bool> RunJanitorWorker(const std::vector<std::string>& arguments) {
  if (arguments.size() != 1 || !Path(arguments[0]).filename().string().starts_with("warpsmith-"))
    return BadInput("janitor-worker takes a temporary folder of Warpsmith's");
  // A batch system sends this to every process of a job.
  (void)signal(SIGTERM, SIG_IGN);
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) > 0;) {
  }
  EndProcessesIn(arguments[0]);
  std::error_code ignored;
  std::filesystem::remove_all(arguments[0], ignored);
  return true;
}

}  // namespace warpsmith::inline support
