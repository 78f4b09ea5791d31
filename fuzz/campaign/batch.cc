#include "fuzz/campaign/batch.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_join.h"
#include "fuzz/campaign/coverage.h"
#include "fuzz/campaign/judged.h"
#include "fuzz/guidance/unit.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/screen.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// One build of a batch, after it has run.
struct Screening {
  ir::Build build;
  std::vector<oracles::TrialModule> modules;
  std::vector<oracles::Screened> screened;  // One for each trial.
};

// Whether a hasty ptxas ran out of time on the trial alone.
bool IsSlow(const Screening& screening, size_t trial) {
  return std::ranges::any_of(screening.modules, [&](const oracles::TrialModule& module) {
    return module.first == trial && module.count == 1 &&
           module.seen.failed_stage == oracles::Stage::kPtxas &&
           module.seen.compiled.outcome == runtime::Compiled::kHang;
  });
}

uint64_t DigestOf(const oracles::Trial& trial) {
  const ir::Case& test = trial.test;
  return StableHash(
      Cat(ToString(test.build), PrintBody(test.program), ToHex(test.inputs[0].records[0])));
}

void Count(const oracles::Trial& trial, bool is_run, triage::Totals& totals) {
  ++totals["cases"];
  // A sum, so that it does not depend on the order or on how the cases are shared out.
  totals["digest"] += static_cast<int64_t>(DigestOf(trial) >> 34);
  ++totals[Cat("route_", trial.test.build.language->name)];
  for (const std::string& word : Split(ToString(trial.test.build), ' ')) {
    if (word != trial.test.build.language->name) ++totals["option_" + word];
  }
  const ir::Features features = FeaturesOf(trial.test.program);
  for (size_t i = 0; i < features.size(); ++i)
    totals[Cat("feature_", ir::kFeatureNames[i])] += features[i] ? 1 : 0;
  const bool has_all = features[ir::kTensors] && features[ir::kCasts] && features[ir::kTma] &&
                       features[ir::kBranches];
  totals["feature_all"] += has_all ? 1 : 0;
  if (!is_run) {
    ++totals["compiled_only"];
    return;
  }
  for (const std::string& item : CoveredBy(trial.test.program, trial.test.build))
    ++totals[CoverageTotal(*trial.test.build.language, item)];
  for (const oracles::Buffers& expected : trial.expected) {
    const oracles::BitCounts bits = oracles::CountBits(expected);
    totals["bits_written"] += bits.written;
    totals["bits_checked"] += bits.checked;
  }
}

// Optimised PTX with no local array has a stack frame only for registers that it spills.
bool Spills(const ir::Program& program, const ir::Build& build, const oracles::Screened& screened) {
  return screened.has_stack_frame && !build.has_front_end() && build.max_registers != 0 &&
         !FeaturesOf(program)[ir::kCalls] && build.level >= ir::Level::kO1 &&
         build.level <= ir::Level::kO3 &&
         std::ranges::count(program.variables, ir::Variable::kLocal, &ir::Variable::role) == 0;
}

void CountAll(std::span<const oracles::Trial> trials, std::span<const Screening> screenings,
              bool is_run, CpuClock& clock, triage::Totals& totals) {
  for (size_t i = 0; i < trials.size(); ++i) {
    bool judged = false;
    for (const auto& [build, modules, screened] : screenings) {
      judged = judged || screened[i].symptom != oracles::Symptom::kNotJudged;
      if (Spills(trials[i].test.program, build, screened[i]))
        ++totals[CoverageTotal(*build.language, kSpillsItem)];
    }
    Count(trials[i], judged && is_run, totals);
    totals["not_judged"] += judged ? 0 : 1;
    totals["baseline_cases"] += screenings.size() > 1 ? 1 : 0;
  }
  for (const Screening& screening : screenings) {
    for (const oracles::TrialModule& module : screening.modules) {
      clock.Charge("front_end", module.seen.front_end_time);
      clock.Charge("ptxas", module.seen.compiled.cpu_time);
    }
  }
  clock.Charge("screening");
}

std::vector<runtime::Signals> SignalsOfEach(const Screening& screening) {
  std::vector<runtime::Signals> signals(screening.screened.size());
  for (const auto& [first, count, seen, is_superseded] : screening.modules) {
    if (seen.compiled.ok())
      std::ranges::move(runtime::SignalsOf(seen.ptx, seen.compiled.output, count), &signals[first]);
  }
  return signals;
}

// A module is compiled as a whole, so its kernels share the batch's time by their lengths.
void CountTraits(const Trials& trials, const Screening& screening, triage::Totals& totals) {
  int64_t microseconds = 0;
  for (const auto& [name, value] : totals)
    microseconds += name.starts_with("microseconds_") ? value : 0;
  std::vector<int64_t> lengths(trials.all.size());
  for (const auto& [first, count, seen, is_superseded] : screening.modules)
    std::ranges::copy(runtime::CountInstructions(seen.ptx, count), &lengths[first]);
  const int64_t length = std::max<int64_t>(std::reduce(lengths.begin(), lengths.end()), 1);
  for (size_t i = 0; i < lengths.size(); ++i) {
    for (const std::string& trait : trials.traits[i]) {
      ++totals[kKernelsOfTrait + trait];
      totals[kTimeOfTrait + trait] += microseconds * lengths[i] / length;
    }
  }
}

// The numbers of the trials that failed, each with the first build that it failed in.
std::map<size_t, const Screening*> SuspectsOf(std::span<const Screening> screenings) {
  std::map<size_t, const Screening*> suspects;
  for (const Screening& screening : screenings) {
    for (size_t i = 0; i < screening.screened.size(); ++i) {
      if (screening.screened[i].suspect()) suspects.emplace(i, &screening);
    }
  }
  return suspects;
}

// Judges a suspect alone and, if it is then right, again among the kernels it failed with.
absl::StatusOr<triage::Failure> Confirm(const oracles::Testbed& testbed,
                                        std::span<const oracles::Trial> trials, size_t suspect,
                                        const Screening& screening) {
  const oracles::Screened& screened = screening.screened[suspect];
  triage::Failure failure{trials[suspect].test, {}};
  failure.test.build = screening.build;
  ASSIGN_OR_RETURN(failure.verdict, triage::ExamineCase(testbed, failure.test));
  if (failure.verdict.is_failure() || IsSlow(screening, suspect)) return failure;
  for (size_t i = screened.first; i < screened.first + screened.count; ++i) {
    if (i != suspect) failure.test.neighbours.push_back(trials[i].test.program);
  }
  failure.test.position = static_cast<int>(suspect - screened.first);
  ASSIGN_OR_RETURN(failure.verdict, triage::ExamineCase(testbed, failure.test));
  return failure;
}

}  // namespace

void BatchResult::Add(triage::Failure failure) {
  if (!failure.verdict.is_failure())
    failure.verdict = {.kind = oracles::Verdict::kFlaky,
                       .detail = "it failed once in its batch, and never again"};
  ++totals["failing_cases"];
  ++totals["verdict_" + failure.verdict.name()];
  failures.push_back(std::move(failure));
}

std::string CoverageTotal(const ir::Language& language, const std::string& item) {
  return Cat("covers_", language.name, "_", item);
}

absl::StatusOr<BatchResult> RunBatch(const oracles::Testbed& testbed, BatchOrder order) {
  const std::vector<ir::Build>& builds = order.assignment.builds;
  order.is_run = testbed.ExecutorFor(builds[0]) != nullptr || order.keeps_modules;
  const bool is_interpreted = testbed.Reaches(runtime::Executor::kMachineCode, builds[0]) &&
                              !testbed.Reaches(runtime::Executor::kHardware, builds[0]);
  BatchResult result;
  ASSIGN_OR_RETURN(const Trials trials, MakeTrials(order, result.totals));
  CpuClock clock(result.totals);
  std::vector<Screening> screenings;
  for (const ir::Build& build : builds) {
    ASSIGN_OR_RETURN(auto built, oracles::CompileTrials(runtime::HastyPtxas(*testbed.compiler),
                                                        trials.all, build));
    clock.Charge("screening");
    ASSIGN_OR_RETURN(auto run, RunTrials(testbed, trials.all, build, std::move(built)));
    clock.Charge(is_interpreted ? "interpreting" : "screening");
    std::vector<oracles::Screened> screened = oracles::CompareTrials(trials.all, run);
    screenings.push_back({build, std::move(run), std::move(screened)});
    Screening& screening = screenings.back();
    for (size_t i = 0; i < trials.all.size(); ++i) {
      if (IsSlow(screening, i) && order.hangs_to_follow-- <= 0)
        screening.screened[i].symptom = oracles::Symptom::kNotJudged;
    }
  }
  const std::map<size_t, const Screening*> suspects = SuspectsOf(screenings);
  for (const auto& [number, screening] : suspects) {
    if (!order.confirms) break;
    ASSIGN_OR_RETURN(triage::Failure failure, Confirm(testbed, trials.all, number, *screening));
    if (!failure.verdict.is_failure() && IsSlow(*screening, number)) continue;
    failure.traits = absl::StrJoin(trials.traits[number], " ");
    result.Add(std::move(failure));
  }

  if (!order.confirms) result.totals["failing_cases"] = std::ssize(suspects);
  CountAll(trials.all, screenings, order.is_run, clock, result.totals);
  if (!order.keeps_modules)
    CountJudged(trials.all, builds[0], screenings[0].modules, screenings[0].screened,
                result.totals);
  result.signals = SignalsOfEach(screenings[0]);
  CountTraits(trials, screenings[0], result.totals);
  clock.Charge("signals");
  for (size_t i = 0; i < trials.all.size() && order.guided; ++i) {
    if (!suspects.contains(i))
      result.units.push_back(trials.units[i] + SignalsLine(result.signals[i]));
  }
  for (const auto& [first, count, seen, is_superseded] : screenings[0].modules) {
    if (!order.keeps_modules || !seen.compiled.ok()) continue;
    BuiltModule kept{.ptx = seen.ptx, .cubin = seen.compiled.output};
    for (size_t i = first; i < first + count; ++i) {
      kept.cases.push_back(trials.all[i].test);
      kept.has_failed.push_back(suspects.contains(i));
    }
    result.modules.push_back(std::move(kept));
  }
  // An interpreter may lack an instruction that every kernel of a build has.
  const auto is_built = [](const oracles::TrialModule& one) { return one.seen.compiled.ok(); };
  if (result.totals["not_judged"] == kBatchSize &&
      !(is_interpreted && std::ranges::any_of(screenings[0].modules, is_built)))
    return absl::UnavailableError(Cat("every kernel of a batch (", ToString(builds[0]),
                                      ") met a resource limit, or was refused a launch"));
  return result;
}

}  // namespace warpsmith::fuzz
