#include "support/process.h"

#include <fcntl.h>
#include <gperftools/malloc_extension_c.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <span>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "support/bits.h"
#include "support/status_macros.h"
#include "support/text.h"

// The tests and the sanitizers' builds have another malloc.
#pragma weak MallocExtension_ReleaseFreeMemory

namespace warpsmith::inline support {
namespace {

// Four times the largest compile of a campaign.
constexpr rlim_t kRunawayMegabytes = 1024;
// More than the step by which malloc is told to grow a compiler's heap.
constexpr int kGrowthMegabytes = 100;

// Under a limit of the address space an allocation fails long before that much is resident, and not
// every compiler checks for it.
int RunawayMegabytes() {
  rlim_t megabytes = kRunawayMegabytes;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0)
      megabytes = std::min(megabytes, (limit.rlim_cur >> 20) / 4);
  }
  return static_cast<int>(megabytes);
}

}  // namespace

absl::StatusOr<Process> Process::Start(const Options& options) {
  std::array<int, 2> ends{};
  if (options.only_prints) {
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("make a pipe");
  } else if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return SystemError("make a socket pair");
  }
  FileDescriptor ours(ends[0]);
  const FileDescriptor theirs(ends[1]);

  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const absl::Cleanup destroy = [&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  };
  for (int stream = 0; stream < (options.capture_errors ? 3 : 2); ++stream) {
    posix_spawn_file_actions_adddup2(&actions, theirs.get(), stream);
  }
  if (options.only_prints)
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!options.folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  // In a group of its own it is spared the terminal's Ctrl-C, which would look like a crash.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::vector<std::string> words = options.command;
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  std::string extra = options.environment;
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.push_back(*entry);
  if (!extra.empty() && std::getenv(extra.substr(0, extra.find('=')).c_str()) == nullptr)
    environment.push_back(extra.data());
  environment.push_back(nullptr);
  pid_t pid = 0;
  errno = posix_spawnp(&pid, argv[0], &actions, &attributes, argv.data(), environment.data());
  if (errno != 0) return SystemError("start " + words[0]);

  const rlimit no_core{0, 0};
  prlimit(pid, RLIMIT_CORE, &no_core, nullptr);
  if (options.cpu_seconds > 0) {
    const auto seconds = static_cast<rlim_t>(options.cpu_seconds);
    const rlimit cpu{seconds, seconds + 5};
    prlimit(pid, RLIMIT_CPU, &cpu, nullptr);
  }
  return Process(pid, std::move(ours));
}

Process::~Process() { Kill(absl::Seconds(2)); }

bool Process::Kill(absl::Duration patience) {
  if (pid_ == 0) return true;
  const pid_t pid = std::exchange(pid_, 0);
  kill(-pid, SIGKILL);
  const absl::Time deadline = absl::Now() + patience;
  while (waitpid(pid, nullptr, WNOHANG) == 0) {
    if (absl::Now() > deadline) return false;
    absl::SleepFor(absl::Microseconds(200));
  }
  return true;
}

int Process::Megabytes() const {
  uint64_t pages = 0;
  for (std::vector<std::string> left = {Cat(pid_)}; !left.empty();) {
    const Path folder = Path("/proc") / left.back();
    const Path children = folder / "task" / left.back() / "children";
    left.pop_back();
    const std::vector<std::string> sizes = Split(ReadFile(folder / "statm").value_or(""), ' ');
    if (sizes.size() > 1) pages += ParseUnsigned(sizes[1]).value_or(0);
    for (const std::string& child : Split(ReadFile(children).value_or(""), ' ')) {
      if (ParseUnsigned(child)) left.push_back(child);
    }
  }
  return static_cast<int>((pages * getpagesize()) >> 20);
}

std::optional<uint64_t> Process::TicksIfAsleep() const {
  uint64_t ticks = 0;
  for (const Path& entry : EntriesOf("/proc")) {
    const std::string stat = ReadFile(entry / "stat").value_or("");
    if (!Contains(stat, ") ")) continue;
    // After the name come the state, the parent, the group, and in places 11 to 14 the times.
    const std::vector<std::string> fields = Split(stat.substr(stat.rfind(") ") + 2), ' ');
    if (fields.size() < 15 || fields[2] != Cat(pid_)) continue;
    if (fields[0] != "S" && fields[0] != "Z") return std::nullopt;
    for (const std::string& time : std::span(fields).subspan(11, 4))
      ticks += ParseUnsigned(time).value_or(0);
  }
  return ticks;
}

int Process::Wait(absl::Duration* cpu_time) {
  int status = 0;
  rusage usage{};
  while (wait4(pid_, &status, 0, &usage) < 0 && errno == EINTR) {
  }
  if (cpu_time != nullptr)
    *cpu_time =
        absl::DurationFromTimeval(usage.ru_utime) + absl::DurationFromTimeval(usage.ru_stime);
  pid_ = 0;
  return status;
}

MemoryWatch::MemoryWatch(int limit_megabytes, Path counters)
    : limit_megabytes_(limit_megabytes), counters_(std::move(counters)), oom_kills_(OomKills()) {}

uint64_t MemoryWatch::OomKills() const {
  return ParseUnsigned(NumberAfter(ReadFile(counters_).value_or(""), "\noom_kill ")).value_or(0);
}

bool MemoryWatch::Look(int megabytes) {
  peaks_.push_back(std::max(peaks_.back(), megabytes));
  return limit_megabytes_ > 0 && megabytes > limit_megabytes_;
}

MemoryUse MemoryWatch::Use() const {
  const int peak = peaks_.back();
  return {.peak_megabytes = peak,
          .passed_limit = limit_megabytes_ > 0 && peak > limit_megabytes_,
          .ran_away = peak > RunawayMegabytes(),
          .was_growing = peak - peaks_[peaks_.size() / 2] > kGrowthMegabytes,
          .oom_killer_ran = OomKills() > oom_kills_};
}

absl::StatusOr<ProcessResult> RunProcess(const Process::Options& options,
                                         const std::atomic<bool>* stop) {
  constexpr size_t kMostOutput = 1 << 20;
  constexpr int kSecondsAsleep = 2;
  constexpr int kMillisecondsBetweenLooks = 100;
  MemoryWatch memory(options.megabytes);
  ASSIGN_OR_RETURN(Process process, Process::Start(options));
  // A hang is judged by CPU time or by sleep, which a busy machine does not inflate. The deadline
  // only catches a process that is stopped, or waits for a device.
  const absl::Time deadline = absl::Now() + absl::Seconds(60 + (20 * options.cpu_seconds));
  absl::Time next_look = absl::Now() + absl::Seconds(options.cpu_seconds);
  absl::Time last_weighed = absl::Now();
  std::optional<uint64_t> ticks;
  int seconds_asleep = 0;
  ProcessResult result;
  std::array<char, 4096> chunk;
  while (true) {
    if (stop != nullptr && *stop) return absl::CancelledError("stopped");
    if (absl::Now() > deadline)
      return absl::DeadlineExceededError(options.command[0] + " neither ends nor uses the CPU");
    if (options.cpu_seconds > 0 && absl::Now() > next_look) {
      next_look = absl::Now() + absl::Seconds(1);
      const std::optional<uint64_t> before = std::exchange(ticks, process.TicksIfAsleep());
      seconds_asleep = ticks && ticks == before ? seconds_asleep + 1 : 0;
      if (seconds_asleep >= kSecondsAsleep)
        return ProcessResult{-1, 0, result.output, true, memory.Use()};
    }
    // By the clock, as a process that keeps printing is never waited for.
    if (options.megabytes > 0 &&
        absl::Now() - last_weighed >= absl::Milliseconds(kMillisecondsBetweenLooks)) {
      last_weighed = absl::Now();
      if (memory.Look(process.Megabytes()))
        return ProcessResult{.exit_code = -1, .output = result.output, .memory = memory.Use()};
    }
    pollfd readable{process.socket(), POLLIN, 0};
    if (poll(&readable, 1, kMillisecondsBetweenLooks) <= 0) continue;
    const ssize_t count = read(process.socket(), chunk.data(), chunk.size());
    if (count <= 0) break;
    if (result.output.size() < kMostOutput) result.output.append(chunk.data(), count);
  }
  const int status = process.Wait(&result.cpu_time);
  result.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (result.exit_code != 0) result.memory = memory.Use();
  return result;
}

void ReturnFreeMemory() {
  if (&MallocExtension_ReleaseFreeMemory != nullptr) MallocExtension_ReleaseFreeMemory();
}

}  // namespace warpsmith::inline support
