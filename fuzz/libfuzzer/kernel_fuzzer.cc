// A plain libFuzzer target, which tests one kernel at a time. docs/guidance.md has its flags.

#include <array>
#include <cstdlib>
#include <iostream>

#include "fuzz/campaign/plan.h"
#include "fuzz/guidance/libfuzzer_outputs.h"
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
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/known/attribute.h"
#include "triage/known/known.h"

namespace warpsmith::fuzz {
namespace {

constexpr int kFreshPercent = 25;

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
      } else if (word.starts_with("--route=")) {
        ASSIGN_OR_RETURN(const routes::Route* route, routes::ParseRoute(value));
        plan.routes = {route};
      } else if (word.starts_with("--known=")) {
        known.push_back(value);
      } else if (word.starts_with("--")) {
        return BadInput(
            "the flags are libFuzzer's, --on=gpu, --toolchain=, --route= and --known=, not ",
            Quoted(word));
      }
    }
    ASSIGN_OR_RETURN(toolset_, Toolset::Open(options, std::nullopt));
    RETURN_IF_ERROR(toolset_.AddCompilers());
    plan.toolchains = toolset_.toolchains;
    plan.targets = {toolset_.arch};
    if (!toolset_.toolchains[0].compiles_cuda() && plan.routes.size() > 1)
      plan.routes = {&routes::PtxRoute()};
    ASSIGN_OR_RETURN(schedule_, BatchSchedule::Make(plan));
    for (const std::string& folder : known) {
      ASSIGN_OR_RETURN(const std::vector<triage::Cause> causes,
                       triage::ReadKnown(folder, toolset_.configs(), AllowedCores()));
      for (const triage::Cause& cause : causes)
        known_.push_back(std::make_shared<const triage::Cause>(cause));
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
    const absl::StatusOr<ir::Case> donor = routes::ParseKernel(other);
    std::optional<ir::Case> next;
    if (parent.ok() && !Random(seed).Percent(kFreshPercent))
      next = generators::Mutate(*parent, donor.ok() ? &donor->program : nullptr, seed,
                                assignment.features, assignment.builds[0]);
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

size_t PutUnit(const std::string& unit, uint8_t* out, size_t most) {
  return (unit.empty() || unit.size() > most ? std::string("\n") : unit)
      .copy(reinterpret_cast<char*>(out), most);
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

absl::Status SetUp(const std::vector<std::string>& words) {
  RETURN_IF_ERROR(TheFuzzer().Open(words));
  // libFuzzer starts this program again for each job, and for each step of a merge or a minimising.
  constexpr const char* kIsChild = "WARPSMITH_LIBFUZZER_CHILD";
  if (std::getenv(kIsChild) != nullptr) return absl::OkStatus();
  setenv(kIsChild, "1", 1);
  return ProtectFromLibFuzzer(words, Sha1Of);
}

}  // namespace
}  // namespace warpsmith::fuzz

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return warpsmith::fuzz::PutUnit(
      warpsmith::fuzz::TheFuzzer().Next(warpsmith::fuzz::TextOf(data, size), "", most, seed), data,
      most);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size, const uint8_t* second,
                                 size_t second_size, uint8_t* out, size_t most, unsigned seed) {
  return warpsmith::fuzz::PutUnit(
      warpsmith::fuzz::TheFuzzer().Next(warpsmith::fuzz::TextOf(first, first_size),
                                        warpsmith::fuzz::TextOf(second, second_size), most, seed),
      out, most);
}

int main(int argc, char** argv) {
  if (const std::optional<int> code = warpsmith::runtime::RunWorker(argc, argv)) return *code;
  const absl::StatusOr<warpsmith::Janitor> janitor =
      warpsmith::Janitor::Start(warpsmith::runtime::OwnBinary());
  if (const absl::Status opened = warpsmith::fuzz::SetUp({argv + 1, argv + argc}); !opened.ok()) {
    std::cerr << "warpsmith: " << opened.message() << '\n';
    return 2;
  }
  // A flag of the user's comes later, and so wins.
  std::string longest = warpsmith::Cat("-max_len=", warpsmith::fuzz::kMostUnitBytes);
  std::vector<char*> words(argv, argv + argc + 1);
  words.insert(words.begin() + 1, longest.data());
  int count = argc + 1;
  char** first = words.data();
  return LLVMFuzzerRunDriver(&count, &first, warpsmith::fuzz::TestUnit);
}
