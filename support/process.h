// Child processes. Compilers crash and keep state, and a GPU fault ends a CUDA process for good, so
// none of them runs in ours.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "support/files.h"

namespace warpsmith::inline support {

// Killed, if it still runs, when this goes.
class Process {
 public:
  struct Options {
    std::vector<std::string> command;
    Path folder = {};
    bool capture_errors = true;    // Send its standard error down the socket too.
    std::string environment = {};  // One more NAME=VALUE, unless the user has set NAME.
    int cpu_seconds = 0;           // Past this it gets SIGXCPU. 0 for no limit.
    int megabytes = 0;  // Past this much resident memory RunProcess ends it. 0 for no limit.
    // It gets no input, and prints into a pipe. Small writes cost far less there than in a socket.
    bool only_prints = false;
  };

  static absl::StatusOr<Process> Start(const Options& options);
  Process(Process&& other) noexcept
      : pid_(std::exchange(other.pid_, 0)), socket_(std::move(other.socket_)) {}
  ~Process();

  // Its standard input and output, or with `only_prints` its output.
  int socket() const { return socket_.get(); }
  // The CPU time of its group, in ticks, if all of that is asleep.
  std::optional<uint64_t> TicksIfAsleep() const;
  // Resident, with that of its descendants.
  int Megabytes() const;
  // The status as waitpid gives it. `cpu_time` gets what it and its children used.
  int Wait(absl::Duration* cpu_time = nullptr);
  // Kills it, and says whether it was gone in time. One that is stuck in a driver may never go.
  bool Kill(absl::Duration patience);

 private:
  Process(pid_t pid, FileDescriptor socket) : pid_(pid), socket_(std::move(socket)) {}

  pid_t pid_;
  FileDescriptor socket_;
};

// What a process did with memory, as far as looking at it now and then shows.
struct MemoryUse {
  int peak_megabytes = 0;
  bool passed_limit = false;  // So it was ended.
  // It took far more than a compile needs, or much of what `ulimit` allows. ptxas then dies of
  // SIGSEGV by itself, near 4,000 MiB.
  bool ran_away = false;
  bool was_growing = false;     // Fast, in the second half of its time.
  bool oom_killer_ran = false;  // Meanwhile, and perhaps for another process.
};

// Follows the memory of a process, to tell afterwards whether that is why it failed.
class MemoryWatch {
 public:
  // 0 for no limit. `counters` is where the kernel counts its kills.
  explicit MemoryWatch(int limit_megabytes, Path counters = "/proc/vmstat");

  // Takes the resident size at even intervals. Says whether it has passed the limit.
  bool Look(int megabytes);
  MemoryUse Use() const;

 private:
  uint64_t OomKills() const;

  int limit_megabytes_;
  Path counters_;
  uint64_t oom_kills_;
  std::vector<int> peaks_ = {0};  // Up to each look.
};

struct ProcessResult {
  int exit_code = 0;
  int signal = 0;  // That ended it, or 0.
  std::string output;
  bool stalled = false;   // It was asleep when the time that it might have run was over.
  MemoryUse memory = {};  // If it failed, and had a limit of memory.
  absl::Duration cpu_time = {};
};

// Runs a process to its end. Gives a Cancelled error soon after `stop`, if any, is set.
absl::StatusOr<ProcessResult> RunProcess(const Process::Options& options,
                                         const std::atomic<bool>* stop = nullptr);

// Gives the system the pages that this process has freed. tcmalloc would keep those of its highest
// peak for good.
void ReturnFreeMemory();

}  // namespace warpsmith::inline support
