#include "triage/reduce/source_reducer.h"

#include <algorithm>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "ir/launch/launch_text.h"
#include "support/janitor.h"
#include "support/process.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

constexpr const char* kSource = "kernel.cu";
constexpr int kAYear = 365 * 24 * 3600;

// NVRTC's warnings of a variable used before it is set, a missing return and a shift out of range.
// The emulator sees none of these in what a compiler made of them.
constexpr const char* kRefuseUndefined = "--nvrtc-option=--diag-error=549,940,63,62,61";

// C-Vise runs it in a folder that holds the candidate. Each that passes is copied out, so the best
// so far is whole whenever C-Vise is stopped.
absl::Status WriteTest(const Path& folder, const SourceReduction& how, bool strict) {
  std::vector<std::string> command = how.check;
  command.insert(command.end(), {kSource, "--json"});
  if (strict) command.emplace_back(kRefuseUndefined);
  for (ir::Launch launch : how.launches) {
    for (size_t i = 0; i < launch.arguments.size(); ++i) {
      const Path file = folder / Cat("argument", i);
      const Bytes& bytes = launch.arguments[i].bytes;
      RETURN_IF_ERROR(WriteFile(file, std::string(bytes.begin(), bytes.end())));
      launch.arguments[i].recipe = "file:" + file.string();
    }
    std::ranges::copy(LaunchFlags(launch), std::back_inserter(command));
  }
  std::string script = "#!/bin/sh\n";
  for (const std::string& word : command) Append(script, ShellWord(word), " ");
  const std::string kept = ShellWord((folder / "kept").string());
  Append(script, "2>/dev/null | grep -qxF ",
         ShellWord(Cat("  \"verdict\": \"", how.verdict, "\",")), " || exit 1\n", "cp ", kSource,
         " ", kept, "/.$$ && mv ", kept, "/.$$ ", kept, "/cu$(tr -d ' \\t\\n' < ", kSource,
         " | wc -c)\n");
  RETURN_IF_ERROR(WriteFile(folder / "test", script));
  std::error_code error;
  std::filesystem::permissions(folder / "test", std::filesystem::perms::owner_all, error);
  return error ? absl::UnavailableError(error.message()) : absl::OkStatus();
}

// Their names hold their sizes.
absl::StatusOr<std::string> SmallestKept(const Path& folder, const std::string& source) {
  const std::vector<Path> kept = EntriesOf(folder / "kept", "cu");
  const auto size = [](const Path& path) {
    return ParseUnsigned(path.filename().string().substr(2)).value_or(UINT64_MAX);
  };
  return kept.empty() ? source : ReadFile(std::ranges::min(kept, {}, size));
}

// Everything that it starts has `folder` as its TMPDIR, by which it can be found and ended.
Process::Options InFolder(const Path& folder, std::vector<std::string> command) {
  command.insert(command.begin(), {"env", "TMPDIR=" + folder.string()});
  return {.command = std::move(command), .folder = folder, .cpu_seconds = kAYear};
}

absl::Status RunCvise(const Path& folder, const SourceReduction& how) {
  const Process::Options options =
      InFolder(folder, {"cvise", "--n", Cat(how.jobs), "--not-c", "--tidy", "--skip-key-off",
                        folder / "test", kSource});
  std::atomic<bool> stop = false;
  const std::jthread timer([&, deadline = absl::Now() + how.duration](const std::stop_token& done) {
    while (!done.stop_requested() && absl::Now() < deadline && !how.watch.stopped())
      absl::SleepFor(absl::Milliseconds(50));
    stop = true;
  });
  const absl::StatusOr<ProcessResult> result = RunProcess(options, &stop);
  if (absl::IsCancelled(result.status())) return absl::OkStatus();
  RETURN_IF_ERROR(result.status());
  return result->exit_code == 0 ? absl::OkStatus()
                                : absl::UnavailableError("C-Vise failed:\n" + result->output);
}

}  // namespace

absl::StatusOr<std::string> ReduceSource(const std::string& source, const SourceReduction& how) {
  if (!RunProcess({.command = {"cvise", "--version"}}).ok())
    return absl::NotFoundError(
        "shrinking C++ needs C-Vise; install it, as with `apt-get install cvise`");
  ASSIGN_OR_RETURN(const TemporaryFolder work, TemporaryFolder::Make());
  const Path& folder = work.path();
  // C-Vise's tests are in process groups of their own.
  const absl::Cleanup end_all = [&] { EndProcessesIn(folder); };
  RETURN_IF_ERROR(MakeFolders(folder / "kept"));
  RETURN_IF_ERROR(WriteFile(folder / kSource, source));
  for (const bool strict : {true, false}) {
    RETURN_IF_ERROR(WriteTest(folder, how, strict));
    ASSIGN_OR_RETURN(const ProcessResult first,
                     RunProcess(InFolder(folder, {folder / "test"}), how.watch.stop));
    if (first.exit_code == 0) break;
    if (!strict)
      return absl::FailedPreconditionError(
          "the failure does not show again, so its source cannot be shrunk");
  }
  const absl::Status ran = RunCvise(folder, how);
  ASSIGN_OR_RETURN(std::string smallest, SmallestKept(folder, source));
  how.watch.Tell(smallest);
  RETURN_IF_ERROR(ran);
  return smallest;
}

}  // namespace warpsmith::triage
