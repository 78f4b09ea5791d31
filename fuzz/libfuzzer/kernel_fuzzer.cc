// A plain libFuzzer target, which tests one kernel at a time. docs/guidance.md has its flags.

#include <array>
#include <cstdlib>
#include <iostream>
#include <map>

#include "fuzz/campaign/trials.h"
#include "fuzz/guidance/unit.h"
#include "fuzz/libfuzzer/libfuzzer.h"
#include "fuzz/toolset.h"
#include "generators/mutate/mutate.h"
#include "generators/program/generate.h"
#include "generators/program/inputs.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/screen.h"
#include "runtime/workers.h"
#include "support/janitor.h"
#include "support/output_file.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/known/attribute.h"
#include "triage/known/known.h"

namespace warpsmith::fuzz {
namespace {

constexpr int kFreshPercent = 25;
constexpr size_t kSha1Digits = 40;

class KernelFuzzer {
 public:
  // libFuzzer ignores the flags that start with two dashes.
  absl::Status Open(const std::vector<std::string>& words) {
    ToolsetOptions options{.on = "cpu", .worker = runtime::OwnBinary()};
    Plan plan{.routes = {&routes::CudaRoute(), &routes::PtxRoute()}};
    std::vector<std::string> known;
    for (const std::string& word : words) {
      const std::string value = word.substr(word.find('=') + 1);
      if (word == "--on=gpu" || word == "--on=cpu") {
        options.on = value;
      } else if (word.starts_with("--toolchain=")) {
        options.toolchains = {value};
      } else if (word.starts_with("--arch=")) {
        options.targets.push_back(value);
      } else if (word.starts_with("--route=")) {
        ASSIGN_OR_RETURN(const routes::Route* route, routes::ParseRoute(value));
        plan.routes = {route};
      } else if (word.starts_with("--known=")) {
        known.push_back(value);
      } else if (word.starts_with("--")) {
        return BadInput(
            "the flags are libFuzzer's, --on=gpu, --toolchain=, --arch=, --route= and --known=, "
            "not ",
            Quoted(word));
      }
    }
    ASSIGN_OR_RETURN(toolset_, Toolset::Open(options));
    RETURN_IF_ERROR(toolset_.AddCompilers());
    plan.toolchains = toolset_.toolchains;
    plan.targets = toolset_.targets;
    plan.shares_targets_evenly = true;
    if (const std::string obstacle = toolset_.WhyNothingRuns(toolset_.arch); !obstacle.empty())
      std::cerr << "warning: ptxas wrong code will not show, as " << obstacle << '\n';
    if (!toolset_.toolchains[0].compiles_cuda() && plan.routes.size() > 1)
      plan.routes = {&routes::PtxRoute()};
    ASSIGN_OR_RETURN(schedule_, BatchSchedule::Make(plan));
    for (const std::string& folder : known) {
      ASSIGN_OR_RETURN(const std::vector<triage::Cause> causes,
                       triage::ReadKnown(folder, toolset_.configs(), AllowedCores()));
      std::ranges::move(SharedCauses(causes), std::back_inserter(known_));
    }
    return absl::OkStatus();
  }

  // Empty if there is none that fits.
  std::string Next(std::string_view unit, std::string_view other, size_t most,
                   unsigned seed) const {
    const absl::StatusOr<ir::Case> parent = routes::ParseKernel(unit);
    // As when it minimises a crash.
    if (parent.ok() && most <= unit.size()) {
      const std::optional<ir::Case> smaller = generators::Shrink(*parent, seed);
      return smaller ? UnitOf(smaller->build, smaller->program) : "";
    }
    const Assignment assignment = schedule_.At(seed);
    std::optional<ir::Case> next;
    if (!Random(seed).Percent(kFreshPercent))
      next = MutantOf({std::string(unit), std::string(other)}, seed, assignment);
    if (!next) next = generators::GenerateCase(seed, assignment.features, assignment.builds[0]);
    return UnitOf(next->build, next->program);
  }

  // Gives the signals, or ends the process on a bug.
  absl::StatusOr<runtime::Signals> Test(std::string_view unit) const {
    absl::StatusOr<ir::Case> test = routes::ParseKernel(unit);
    if (!test.ok() || !routes::Supports(toolset_.toolchains[0], test->build).ok())
      return runtime::Signals{};
    if (Random random(1); test->inputs.empty())
      test = generators::WithInputs(*std::move(test), random);
    if (!Verify(*test).ok()) return runtime::Signals{};
    oracles::Trial trial{triage::Avoiding(*test, known_).value_or(*test), {}};
    absl::StatusOr<std::vector<oracles::Buffers>> expected = oracles::ExpectedResults(trial.test);
    if (!expected.ok()) return runtime::Signals{};
    trial.expected = *std::move(expected);
    const oracles::Testbed testbed = toolset_.testbed();
    const std::span trials(&trial, 1);
    ASSIGN_OR_RETURN(auto built,
                     oracles::CompileTrials(*testbed.compiler, trials, trial.test.build));
    ASSIGN_OR_RETURN(const auto run,
                     RunTrials(testbed, trials, trial.test.build, std::move(built)));
    const runtime::Signals signals =
        runtime::SignalsOf(run[0].seen.ptx, run[0].seen.compiled.output, 1)[0];
    if (!oracles::CompareTrials(trials, run)[0].suspect()) return signals;
    ASSIGN_OR_RETURN(const oracles::Verdict verdict, triage::ExamineCase(testbed, trial.test));
    if (!verdict.is_bug()) return signals;
    std::cerr << "== " << verdict.name() << ": " << verdict.detail
              << "\n== The case, for `warpsmith reduce`:\n"
              << PrintCase(trial.test) << "== End of the case\n";
    std::abort();
  }

 private:
  Toolset toolset_;
  BatchSchedule schedule_;
  triage::Causes known_;
};

// libFuzzer's callbacks take no context.
WARPSMITH_EXTRA_COUNTERS std::array<uint8_t, kCounters> kernel_counters;
KernelFuzzer& TheFuzzer() {
  static KernelFuzzer fuzzer;
  return fuzzer;
}

int TestUnit(const uint8_t* data, size_t size) {
  const absl::StatusOr<runtime::Signals> signals = TheFuzzer().Test(TextOf(data, size));
  if (!signals.ok()) {
    std::cerr << "warpsmith: " << signals.status().message() << '\n';
    // libFuzzer would take exit() for a crash.
    _exit(2);
  }
  SetCounters(*signals, kernel_counters);
  return 0;
}

std::string Sha1Of(const std::string& unit) {
  std::array<uint8_t, 20> digest{};
  fuzzer::ComputeSHA1(reinterpret_cast<const uint8_t*>(unit.data()), unit.size(), digest.data());
  return ToHex(digest);
}

// Those whose paths are `start` and a SHA-1.
std::vector<Path> FilesNamedByHash(const Path& start) {
  const std::string prefix = start.filename();
  std::vector<Path> files = EntriesOf(start.has_parent_path() ? start.parent_path() : ".", prefix);
  std::erase_if(files, [&](const Path& file) {
    const std::string digits = file.filename().string().substr(prefix.size());
    return digits.size() != kSha1Digits || !FromHex(digits) || !IsFile(file);
  });
  return files;
}

// The hash is of the content, so the name shows whether one is unchanged.
absl::Status CheckUnchanged(const Path& start) {
  for (const Path& file : FilesNamedByHash(start)) {
    ASSIGN_OR_RETURN(const std::string unit, ReadFile(file));
    if (!unit.empty() && !file.string().ends_with(Sha1Of(unit))) return InTheWay(file);
  }
  return absl::OkStatus();
}

bool ResemblesUnit(const std::string& text) {
  const absl::StatusOr<ir::Case> test = routes::ParseKernel(text);
  return test.ok() && UnitOf(test->build, test->program) == text;
}

bool ResemblesControlFile(const std::string& text) {
  const std::vector<std::string> lines = Split(text, '\n');
  return lines.size() > 2 && ParseUnsigned(lines[0]) && ParseUnsigned(lines[1]);
}

bool ResemblesLog(const std::string& text) {
  return Contains(text, "INFO: Seed: ") || text.starts_with("warpsmith: ");
}

// libFuzzer writes its logs, units and artifacts over whatever has their names. So this fails if a
// run with these words could overwrite a file that is not libFuzzer's own, and keeps a copy of each
// that looks like its own but cannot be shown to be unchanged.
absl::Status ProtectFromLibFuzzer(const std::vector<std::string>& words) {
  std::map<std::string, std::string> flags;
  std::vector<Path> inputs;
  for (const std::string& word : words) {
    if (!word.starts_with('-')) inputs.emplace_back(word);
    if (const size_t equals = word.find('='); word.starts_with('-') && equals != std::string::npos)
      flags[word.substr(1, equals - 1)] = word.substr(equals + 1);
  }
  if (!inputs.empty()) RETURN_IF_ERROR(CheckUnchanged(inputs[0] / ""));
  for (const char* kind : {"crash-", "leak-", "oom-", "timeout-", "slow-unit-"})
    RETURN_IF_ERROR(CheckUnchanged(flags["artifact_prefix"] + kind));
  const OutputKind unit = {.writer = "libFuzzer", .resembles = ResemblesUnit};
  std::map<Path, OutputKind> outputs;
  if (const Path exact = flags["exact_artifact_path"]; !exact.empty()) outputs[exact] = unit;
  if (!flags["minimize_crash"].empty() && flags["exact_artifact_path"].empty()) {
    const Path start = flags["artifact_prefix"] + "minimized-from-";
    for (const Path& file : FilesNamedByHash(start)) outputs[file] = unit;
  }
  if (const Path control = flags["merge_control_file"]; !control.empty())
    outputs[control] = {.writer = "libFuzzer", .resembles = ResemblesControlFile};
  for (uint64_t job = 0; job < ParseUnsigned(flags["jobs"]).value_or(0); ++job) {
    if (const Path log = Cat("fuzz-", job, ".log"); Exists(log))
      outputs[log] = {.writer = "libFuzzer", .resembles = ResemblesLog};
  }
  for (const auto& [file, kind] : outputs) RETURN_IF_ERROR(CheckOutput(file, kind));
  for (const auto& [file, kind] : outputs) {
    const std::string old = IsFile(file) ? ReadFile(file).value_or("") : "";
    if (!old.empty()) RETURN_IF_ERROR(KeepCopy(file, old));
  }
  return absl::OkStatus();
}

absl::Status SetUp(const std::vector<std::string>& words) {
  RETURN_IF_ERROR(TheFuzzer().Open(words));
  // libFuzzer starts this program again for each job, and for each step of a merge or a minimising.
  constexpr const char* kIsChild = "WARPSMITH_LIBFUZZER_CHILD";
  if (std::getenv(kIsChild) != nullptr) return absl::OkStatus();
  setenv(kIsChild, "1", 1);
  return ProtectFromLibFuzzer(words);
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return PutUnit(TheFuzzer().Next(TextOf(data, size), "", most, seed), data, most);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size, uint8_t* out,
                                            size_t most, unsigned seed) {
  return PutUnit(
      TheFuzzer().Next(TextOf(first, first_size), TextOf(second, second_size), most, seed), out,
      most);
}

}  // namespace warpsmith::fuzz

// NOLINTNEXTLINE(bugprone-exception-escape): libFuzzer saves the input only if that aborts.
int main(int argc, char** argv) {
  if (const std::optional<int> code = warpsmith::runtime::RunWorker(argc, argv)) return *code;
  const absl::StatusOr<warpsmith::Janitor> janitor =
      warpsmith::Janitor::Start(warpsmith::runtime::OwnBinary());
  if (const absl::Status opened = warpsmith::fuzz::SetUp({argv + 1, argv + argc}); !opened.ok()) {
    std::cerr << "warpsmith: " << opened.message() << '\n';
    return 2;
  }
  // A flag of the user's comes later, and so wins.
  std::vector<std::string> words(argv, argv + argc);
  words.insert(words.begin() + 1, warpsmith::Cat("-max_len=", warpsmith::fuzz::kMostUnitBytes));
  return warpsmith::fuzz::RunLibFuzzer(words, warpsmith::fuzz::TestUnit);
}
