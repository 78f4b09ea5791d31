#include "fuzz/batch.h"

#include <algorithm>

#include "generators/coverage.h"
#include "generators/generate.h"
#include "generators/random.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "oracles/compare.h"
#include "oracles/screen.h"
#include "triage/group/attribute.h"

namespace warpsmith {
namespace {

void Count(const Trial& trial, bool is_run, Totals& totals) {
  ++totals["cases"];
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

// Says whether it changed the trial, which then has its right answer too.
bool Avoid(const Causes& avoided, Trial& trial) {
  std::optional<Case> changed = Avoiding(trial.test, avoided);
  if (!changed) return false;
  absl::StatusOr<std::vector<Buffers>> expected = ExpectedResults(*changed);
  // Dropping a statement may leave a later one with a value that is open.
  if (!expected.ok()) return false;
  trial = {*std::move(changed), *std::move(expected)};
  return true;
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

std::string CoverageTotal(Route route, const std::string& item) {
  return Cat("covers_", Name(route), "_", item);
}

absl::StatusOr<BatchResult> RunBatch(const Testbed& testbed, const Assignment& assignment,
                                     int64_t first, int64_t end, const Causes& avoided) {
  const auto& [seed, batch, toolchain, builds, features] = assignment;
  BatchResult result;
  std::vector<Trial> trials;
  for (int64_t number = (batch * kBatchSize) + first; number < (batch * kBatchSize) + end;
       ++number) {
    Trial& trial = trials.emplace_back(GenerateCase(DeriveSeed(seed, number), features, builds[0]));
    const absl::Status valid = Verify(trial.test);
    if (valid.ok() && Avoid(avoided, trial)) {
      ++result.totals["cases_steered"];
      continue;
    }
    absl::StatusOr<std::vector<Buffers>> expected =
        valid.ok() ? ExpectedResults(trial.test) : valid;
    if (!expected.ok())
      return absl::InternalError(Cat("a bug in Warpsmith: case ", number, " (", ToString(builds[0]),
                                     ") is unsound: ", expected.status().message()));
    trial.expected = *std::move(expected);
  }

  std::vector<bool> judged(trials.size());
  std::vector<bool> failed(trials.size());
  for (const Build& build : builds) {
    ASSIGN_OR_RETURN(const std::vector<Sighting> sightings, Screen(testbed, trials, build));
    for (size_t i = 0; i < trials.size(); ++i) {
      judged[i] = judged[i] || sightings[i].symptom != Symptom::kNotJudged;
      if (Spills(trials[i].test.program, build, sightings[i]))
        ++result.totals[CoverageTotal(build.route, kSpillsItem)];
      if (!sightings[i].suspect() || failed[i]) continue;
      failed[i] = true;
      ASSIGN_OR_RETURN(Failure failure, Confirm(testbed, trials, i, sightings[i], build));
      ++result.totals["failing_cases"];
      ++result.totals["verdict_" + failure.verdict.name()];
      result.failures.push_back(std::move(failure));
    }
  }
  for (size_t i = 0; i < trials.size(); ++i) {
    Count(
        trials[i],
        judged[i] && (testbed.For(builds[0]).device != nullptr || builds[0].route == Route::kCuda),
        result.totals);
    result.totals["not_judged"] += judged[i] ? 0 : 1;
    result.totals["baseline_cases"] += builds.size() > 1 ? 1 : 0;
  }
  return result;
}

}  // namespace warpsmith
