#include "fuzz/campaign/batch.h"

#include <algorithm>

#include "fuzz/campaign/coverage.h"
#include "fuzz/guidance/unit.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/screen.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

uint64_t DigestOf(const Trial& trial) {
  const Case& test = trial.test;
  return StableHash(
      Cat(ToString(test.build), PrintBody(test.program), ToHex(test.inputs[0].records[0])));
}

void Count(const Trial& trial, bool is_run, Totals& totals) {
  ++totals["cases"];
  // A sum, so that it does not depend on the order or on how the cases are shared out.
  totals["digest"] += static_cast<int64_t>(DigestOf(trial) >> 34);
  ++totals[Cat("route_", Name(trial.test.build.route))];
  for (const std::string& word : Split(ToString(trial.test.build), ' ')) {
    if (word != Name(trial.test.build.route)) ++totals["option_" + word];
  }
  const Features features = FeaturesOf(trial.test.program);
  for (size_t i = 0; i < features.size(); ++i)
    totals[Cat("feature_", kFeatureNames[i])] += features[i] ? 1 : 0;
  totals["feature_all"] +=
      features[kTensors] && features[kCasts] && features[kTma] && features[kBranches] ? 1 : 0;
  if (!is_run) {
    ++totals["compiled_only"];
    return;
  }
  for (const std::string& item : CoveredBy(trial.test.program, trial.test.build))
    ++totals[CoverageTotal(trial.test.build.route, item)];
  for (const Buffers& expected : trial.expected) {
    const BitCounts bits = CountBits(expected);
    totals["bits_written"] += bits.written;
    totals["bits_checked"] += bits.checked;
  }
}

// Optimised PTX with no local array has a stack frame only for registers that it spills.
bool Spills(const Program& program, const Build& build, const Sighting& sighting) {
  const auto in_memory = [&](const Variable& variable) {
    return variable.role == Variable::kLocal;
  };
  return sighting.has_stack_frame && build.route == Route::kPtx && build.max_registers != 0 &&
         !FeaturesOf(program)[kCalls] && build.level >= Level::kO1 && build.level <= Level::kO3 &&
         std::ranges::none_of(program.variables, in_memory);
}

// Judges a suspect alone and, if it is then right, again among the kernels it failed with.
absl::StatusOr<Failure> Confirm(const Testbed& testbed, std::span<const Trial> trials,
                                size_t suspect, const Sighting& sighting, const Build& build) {
  Failure failure{trials[suspect].test, {}};
  failure.test.build = build;
  ASSIGN_OR_RETURN(failure.verdict, ExamineCase(testbed, failure.test));
  if (failure.verdict.is_failure()) return failure;
  for (size_t i = sighting.first; i < sighting.first + sighting.count; ++i) {
    if (i != suspect) failure.test.neighbours.push_back(trials[i].test.program);
  }
  failure.test.position = static_cast<int>(suspect - sighting.first);
  ASSIGN_OR_RETURN(failure.verdict, ExamineCase(testbed, failure.test));
  if (!failure.verdict.is_failure())
    failure.verdict = {.kind = Verdict::kFlaky,
                       .detail = "it failed once in its batch, and never again"};
  return failure;
}

}  // namespace

void BatchResult::Add(Failure failure) {
  ++totals["failing_cases"];
  ++totals["verdict_" + failure.verdict.name()];
  failures.push_back(std::move(failure));
}

std::string CoverageTotal(Route route, const std::string& item) {
  return Cat("covers_", Name(route), "_", item);
}

absl::StatusOr<Compiled> OneFrontEnd::CompileSource(const std::string& source,
                                                    const Build& build) const {
  if (build.route == Route::kCute) return compiler_.CompileSource(source, build);
  std::vector<std::string> request = NvrtcOptions(build);
  std::ranges::copy(ClangOptions(build), std::back_inserter(request));
  request.push_back(source);
  if (request == last_request_) return Compiled{last_.outcome, last_.output, last_.log};
  ASSIGN_OR_RETURN(last_, compiler_.CompileSource(source, build));
  last_request_ = std::move(request);
  return last_;
}

absl::StatusOr<BatchResult> RunBatch(const Testbed& testbed, BatchOrder order) {
  const std::vector<Build>& builds = order.assignment.builds;
  order.is_run =
      testbed.For(builds[0]).device != nullptr || builds[0].has_front_end() || order.keeps_modules;
  BatchResult result;
  ASSIGN_OR_RETURN(Trials made, MakeTrials(order, result.totals));
  const std::vector<Trial>& trials = made.all;
  CpuClock clock(result.totals);
  result.signals.resize(trials.size());
  const OneFrontEnd compiler(*testbed.compiler);
  std::vector<bool> judged(trials.size());
  std::vector<bool> failed(trials.size());
  std::vector<std::pair<size_t, BuiltModule>> kept;  // Each after the number of its first trial.
  for (const Build& build : builds) {
    const Watcher watcher = [&](const Observation& seen, size_t first, size_t count) {
      clock.Charge("front_end", seen.front_end_time);
      clock.Charge("ptxas", seen.compiled.cpu_time);
      if (&build != builds.data() || seen.failed_stage != Stage::kNone) return;
      clock.Charge("screening");
      std::ranges::move(SignalsOf(seen.ptx, seen.compiled.output, count), &result.signals[first]);
      clock.Charge("signals");
      if (order.keeps_modules)
        kept.emplace_back(
            first, BuiltModule{std::vector<Case>(count), {}, seen.ptx, seen.compiled.output});
    };
    ASSIGN_OR_RETURN(const std::vector<Sighting> sightings,
                     Screen({&compiler, testbed.device}, trials, build, watcher));
    for (size_t i = 0; i < trials.size(); ++i) {
      judged[i] = judged[i] || sightings[i].symptom != Symptom::kNotJudged;
      if (Spills(trials[i].test.program, build, sightings[i]))
        ++result.totals[CoverageTotal(build.route, kSpillsItem)];
      if (!sightings[i].suspect() || failed[i]) continue;
      failed[i] = true;
      if (!order.confirms) {
        ++result.totals["failing_cases"];
        continue;
      }
      ASSIGN_OR_RETURN(Failure failure, Confirm(testbed, trials, i, sightings[i], build));
      result.Add(std::move(failure));
    }
  }
  for (size_t i = 0; i < trials.size(); ++i) {
    Count(trials[i], judged[i] && order.is_run, result.totals);
    result.totals["not_judged"] += judged[i] ? 0 : 1;
    result.totals["baseline_cases"] += builds.size() > 1 ? 1 : 0;
    if (order.guided && !failed[i])
      result.units.push_back(made.units[i] + SignalsLine(result.signals[i]));
  }
  for (auto& [first, module] : kept) {
    for (size_t i = 0; i < module.cases.size(); ++i) {
      module.cases[i] = trials[first + i].test;
      module.has_failed.push_back(failed[first + i]);
    }
    result.modules.push_back(std::move(module));
  }
  clock.Charge("screening");
  if (result.totals["not_judged"] == kBatchSize)
    return absl::UnavailableError(Cat("every kernel of a batch (", ToString(builds[0]),
                                      ") met a resource limit, or was refused a launch"));
  return result;
}

}  // namespace warpsmith
