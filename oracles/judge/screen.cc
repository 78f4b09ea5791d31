#include "oracles/judge/screen.h"

#include <algorithm>

#include "oracles/judge/compare.h"
#include "oracles/judge/subject.h"
#include "routes/print/launches.h"
#include "support/status_macros.h"

namespace warpsmith {
namespace {

Symptom SymptomOf(const RunResult& result, const Buffers& expected) {
  if (result.outcome == RunResult::kRefused) return Symptom::kNotJudged;
  if (result.outcome != RunResult::kOk) return Symptom::kRunFailure;
  return WrongBytes(expected, result.buffers).empty() ? Symptom::kNone : Symptom::kMismatch;
}

absl::Status ScreenPart(const Testbed& testbed, std::span<const Trial> trials, const Build& build,
                        const Watcher& watcher, size_t first, std::span<Sighting> sightings) {
  std::vector<const Program*> programs;
  std::vector<Launch> launches;
  for (const Trial& trial : trials) {
    std::ranges::move(LaunchesOf(trial.test, static_cast<int>(programs.size())),
                      std::back_inserter(launches));
    programs.push_back(&trial.test.program);
  }
  ASSIGN_OR_RETURN(const Observation seen,
                   testbed.Observe(EmitModule(programs, build), build, launches));
  if (watcher) watcher(seen, first, trials.size());

  if (seen.failed_stage != Stage::kNone) {
    const bool limit = seen.compiled.declined();
    // Each half with a hang in it would cost the whole time limit again.
    const size_t part = seen.compiled.outcome == Compiled::kHang ? 1 : (trials.size() + 1) / 2;
    if (trials.size() > 1) {
      for (size_t at = 0; at < trials.size(); at += part) {
        const size_t count = std::min(part, trials.size() - at);
        RETURN_IF_ERROR(ScreenPart(testbed, trials.subspan(at, count), build, watcher, first + at,
                                   sightings.subspan(at, count)));
      }
      const auto explains = [](const Sighting& sighting) {
        return sighting.symptom == Symptom::kCompileFailure;
      };
      // A batch may run out of time by its size alone.
      if (limit || seen.compiled.outcome == Compiled::kHang ||
          std::ranges::any_of(sightings, explains))
        return absl::OkStatus();
    }
    sightings[0] = {limit ? Symptom::kNotJudged : Symptom::kCompileFailure, first, trials.size(),
                    false, MessageOf(seen.compiled.log)};
    return absl::OkStatus();
  }
  auto result = seen.results.begin();
  for (size_t i = 0; i < trials.size() && result != seen.results.end(); ++i) {
    sightings[i] = {Symptom::kNone, first, trials.size(), result->local_bytes > 0};
    for (const Buffers& expected : trials[i].expected) {
      sightings[i].symptom = std::max(sightings[i].symptom, SymptomOf(*result++, expected));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Sighting>> Screen(const Testbed& testbed, std::span<const Trial> trials,
                                             const Build& build, const Watcher& watcher) {
  std::vector<Sighting> sightings(trials.size());
  const size_t part = MostInModule(build, trials.size());
  for (size_t at = 0; at < trials.size(); at += part)
    RETURN_IF_ERROR(ScreenPart(testbed, trials.subspan(at, part), build, watcher, at,
                               std::span(sightings).subspan(at, part)));
  return sightings;
}

}  // namespace warpsmith
