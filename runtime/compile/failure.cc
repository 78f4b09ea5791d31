#include "runtime/compile/failure.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include "absl/strings/ascii.h"
#include "runtime/compile/workers.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

bool Mentions(const std::string& log, std::initializer_list<const char*> phrases) {
  return std::ranges::any_of(phrases, [&](const char* phrase) { return Contains(log, phrase); });
}

bool MentionsResources(const std::string& log) {
  return Mentions(
      log, {"Register allocation failed", "Insufficient registers", "register target constraints",
            "with max regcount", "Too big maxrregcount", "uses too much"});
}

bool MentionsInternalError(const std::string& log) {
  return Mentions(log,
                  {"Internal error", "internal error", "Internal compiler error",
                   "Internal Compiler Error", "PLEASE submit a bug report", "error in backend"});
}

// As ptxas, the front ends, CUDA's libraries, C++, libc, GCC, Python and tcmalloc say it.
bool MentionsFailedAllocation(const std::string& log) {
  return Mentions(
      absl::AsciiStrToLower(log),
      {"memory allocation failure", "out of memory", "out_of_memory", "bad_alloc",
       "cannot allocate memory", "memory exhausted", "memoryerror", "tcmalloc: allocation failed"});
}

// The signal that ended it, with SIGXCPU for any time limit, or 0.
int SignalOf(const ProcessResult& result) {
  if (result.stalled) return SIGXCPU;
  // A shell passes on in its exit code the signal that ended its child. nvcc and clang name it.
  if (result.exit_code > 128 && result.exit_code <= 128 + SIGSYS) return result.exit_code - 128;
  if (Mentions(result.output, {"died due to signal 9", "unable to execute command: Killed"}))
    return SIGKILL;
  return result.signal;
}

absl::StatusOr<Compiled> JudgeByEnding(const std::string& tool, const ProcessResult& result,
                                       std::optional<Compiled::Outcome> by_exit) {
  const std::string& log = result.output;
  if (by_exit && *by_exit != Compiled::kCrash) return Compiled{*by_exit, "", log};
  if (MentionsResources(log)) return Compiled{Compiled::kResourceLimit, "", log};
  if (by_exit) return Compiled{*by_exit, "", log};
  const int signal = SignalOf(result);
  if (signal == 0)
    return Compiled{MentionsInternalError(log) ? Compiled::kCrash : Compiled::kReject, "", log};
  if (signal == SIGXCPU)
    return Compiled{Compiled::kHang, "", Cat(tool, " ran past its time limit\n", log)};
  if (IsOneOf(signal, {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}))
    return Compiled{Compiled::kCrash, "",
                    Cat(tool, " died of SIG", sigabbrev_np(signal), "\n", log)};
  return absl::UnavailableError(Cat(tool, " was killed from outside, by signal ", signal));
}

}  // namespace

absl::StatusOr<Compiled> JudgeFailure(const std::string& tool, const ProcessResult& result,
                                      std::optional<Compiled::Outcome> by_exit) {
  const std::string& log = result.output;
  const MemoryUse& memory = result.memory;
  const auto out_of_memory = [&](const std::string& how) {
    return Compiled{.outcome = Compiled::kResourceLimit,
                    .log = Cat(tool, " ran out of memory: ", how, "\n", log),
                    .out_of_memory = true};
  };
  const auto broken = [&] {
    return absl::UnavailableError(Cat(tool, " cannot do its work: ", log));
  };
  if (tool == kDriverTool) {
    if (result.exit_code == kMachineBroken)
      return absl::AbortedError(Cat(tool, ": ", absl::StripAsciiWhitespace(log)));
    // The memory that it lacks before it compiles is the GPU's.
    if (result.exit_code == kWorkerBroken) return broken();
    // The driver may wait for the GPU, which is no fault of its compiler.
    if (result.stalled) return absl::UnavailableError("the driver does not answer");
  }
  if (memory.passed_limit)
    return out_of_memory(
        Cat("it was stopped at ", memory.peak_megabytes, " MiB, past --compile-memory"));
  if (MentionsFailedAllocation(log)) return out_of_memory("an allocation failed");
  if (!by_exit &&
      (Mentions(log, {"No space left", "Could not open output", "could not be opened",
                      "Unknown option", "unrecognized option", "is not defined for option",
                      "invalid value for", "error while loading shared"}) ||
       (result.exit_code >= kWorkerBroken && result.exit_code <= 127)))
    return broken();
  if (memory.oom_killer_ran && SignalOf(result) == SIGKILL)
    return out_of_memory("the kernel's OOM killer ended it");
  // Which end a runaway meets first depends on the limits and the machine, so none is a verdict.
  absl::StatusOr<Compiled> judged = JudgeByEnding(tool, result, by_exit);
  const bool hangs = judged.ok() && judged->outcome == Compiled::kHang;
  const bool dies = !judged.ok() || judged->outcome == Compiled::kCrash;
  if (hangs && (memory.ran_away || memory.was_growing))
    return out_of_memory(Cat("it had grown to ", memory.peak_megabytes, " MiB at its time limit"));
  if (dies && memory.ran_away)
    return out_of_memory(Cat("it had grown to ", memory.peak_megabytes, " MiB when it failed"));
  return judged;
}

}  // namespace warpsmith::runtime
