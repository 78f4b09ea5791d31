// Clears up after a warpsmith that was killed, which cannot do so itself.
#pragma once

#include <string>
#include <vector>

#include "support/process.h"

namespace warpsmith::inline support {

// Points TMPDIR at a fresh folder, which also marks every descendant of this process as ours. If
// this process dies, a worker ends them all and removes the folder.
class Janitor {
 public:
  // Call it before there are other threads. `worker` is the warpsmith binary.
  static absl::StatusOr<Janitor> Start(const Path& worker);

 private:
  Janitor(TemporaryFolder folder, Process process)
      : folder_(std::move(folder)), process_(std::move(process)) {}

  TemporaryFolder folder_;
  Process process_;
};

// Kills every process whose TMPDIR is this temporary folder of ours, or is within it.
void EndProcessesIn(const Path& folder);

// The folder.
absl::StatusOr<bool> RunJanitorWorker(const std::vector<std::string>& arguments);

}  // namespace warpsmith::inline support
