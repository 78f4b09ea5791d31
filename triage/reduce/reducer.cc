#include "triage/reduce/reducer.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/time/clock.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "triage/reduce/test_case.h"
#include "triage/reduce/ws_case.h"

namespace warpsmith::triage {
namespace {

constexpr size_t kFirstBatch = 4;

oracles::Symptom SymptomOf(const oracles::Verdict& verdict) {
  if (!verdict.built) return oracles::Symptom::kCompileFailure;
  return verdict.actual.empty() ? oracles::Symptom::kRunFailure : oracles::Symptom::kMismatch;
}

// A full verdict costs several builds, and for a hang the whole time limit. So where there is a
// quicker look, candidates are taken on that, and the verdict is confirmed after each round.
class Reducer {
 public:
  Reducer(const oracles::Testbed& testbed, FailingCase failure, const ReducerOptions& options)
      : testbed_(testbed),
        hasty_(ForVariants(testbed, failure.verdict)),
        options_(options),
        symptom_(SymptomOf(failure.verdict)),
        message_(failure.verdict.message()),
        is_interpreted_(failure.verdict.shown_by == runtime::Executor::kMachineCode),
        confirmed_(std::move(failure)),
        best_(confirmed_.test) {}

  absl::StatusOr<FailingCase> Run() {
    using enum ReductionPass::When;
    for (const ReductionPass::When when : {kBeforeRounds, kEachRound, kAfterRounds}) {
      for (bool again = true; again && InTime();) {
        const TestCasePtr before = best_;
        const std::vector<ReductionPass> passes = before->Passes();
        for (size_t i = 0; i < passes.size() && InTime(); ++i) {
          if (passes[i].when == when) RETURN_IF_ERROR(RunPass(i));
        }
        ASSIGN_OR_RETURN(const bool holds, Confirm());
        again = !holds || (when == kEachRound && best_ != before);
      }
    }
    return std::move(confirmed_);
  }

 private:
  // Candidates that one job tries together, and the cheapest of them that still fails.
  struct Batch {
    size_t first = 0;  // Among the proposals of its pass.
    std::vector<TestCasePtr> candidates = {};
    size_t suspects = 0;
    TestCasePtr failing = nullptr;
    std::optional<oracles::Verdict> verdict = {};  // Of that one, if it had more than a quick look.
  };

  bool InTime() const { return absl::Now() < options_.deadline && !options_.watch.stopped(); }

  // Only an interpreter can tell.
  bool HasSameHazard(oracles::Hazard hazard) const {
    return !is_interpreted_ || hazard == confirmed_.verdict.hazard();
  }

  // Its verdict, if it is well defined and fails as the original does.
  absl::StatusOr<std::optional<oracles::Verdict>> SameVerdict(const oracles::Testbed& testbed,
                                                              const TestCase& test) const {
    const absl::StatusOr<oracles::Subject> subject = test.ToSubject(testbed);
    if (absl::IsAborted(subject.status())) return subject.status();
    if (!subject.ok()) return std::nullopt;
    ASSIGN_OR_RETURN(oracles::Verdict verdict, Examine(testbed, *subject, test.build()));
    if (verdict.name() != confirmed_.verdict.name() || SymptomOf(verdict) != symptom_ ||
        verdict.message() != message_ || !HasSameHazard(verdict.hazard()) ||
        (is_interpreted_ && verdict.outcome != confirmed_.verdict.outcome))
      return std::nullopt;
    if (!options_.right_in) return verdict;
    ASSIGN_OR_RETURN(
        const oracles::Observation seen,
        options_.right_in->Observe(subject->Source(test.build()), test.build(), subject->launches));
    return IsFailure(oracles::SymptomOf(seen, *subject)) ? std::nullopt : std::optional(verdict);
  }

  // If the best has slipped to another verdict, goes back and from then on checks every step.
  absl::StatusOr<bool> Confirm() {
    if (best_ == confirmed_.test) return true;
    ASSIGN_OR_RETURN(std::optional<oracles::Verdict> verdict, SameVerdict(testbed_, *best_));
    if (verdict) {
      confirmed_ = {best_, *std::move(verdict)};
      return true;
    }
    best_ = confirmed_.test;
    options_.watch.Tell(*best_);
    careful_ = true;
    tried_.clear();
    return false;
  }

  bool HasQuickLook() const {
    return best_->most_screened() > 0 || hasty_.compiler != testbed_.compiler;
  }

  // Those that seem to fail as the original does; all, if there is no quick look.
  absl::StatusOr<std::vector<TestCasePtr>> Suspects(
      const std::vector<TestCasePtr>& candidates) const {
    if (!HasQuickLook()) return candidates;
    std::vector<TestCasePtr> suspects;
    if (best_->most_screened() > 0) {
      ASSIGN_OR_RETURN(const std::vector<oracles::Screened> seen,
                       best_->ScreenCandidates(hasty_, candidates));
      for (size_t i = 0; i < seen.size(); ++i) {
        if (seen[i].symptom == symptom_ && seen[i].message == message_ &&
            HasSameHazard(seen[i].hazard))
          suspects.push_back(candidates[i]);
      }
      return suspects;
    }
    for (const TestCasePtr& candidate : candidates) {
      ASSIGN_OR_RETURN(const std::optional<oracles::Verdict> verdict,
                       SameVerdict(hasty_, *candidate));
      if (verdict) suspects.push_back(candidate);
    }
    return suspects;
  }

  absl::Status Try(Batch& batch) const {
    ASSIGN_OR_RETURN(const std::vector<TestCasePtr> suspects, Suspects(batch.candidates));
    batch.suspects = suspects.size();
    std::multimap<std::vector<int64_t>, TestCasePtr> by_cost;
    for (const TestCasePtr& suspect : suspects) by_cost.emplace(suspect->cost(), suspect);
    for (const auto& [cost, suspect] : by_cost) {
      if (careful_ || !HasQuickLook()) {
        ASSIGN_OR_RETURN(batch.verdict, SameVerdict(testbed_, *suspect));
        if (!batch.verdict) continue;
      }
      batch.failing = suspect;
      break;
    }
    return absl::OkStatus();
  }

  // The next candidates that are cheaper than the best and new.
  Batch NextBatch(const Proposals& proposals, size_t& next, size_t wanted) {
    // One kernel that breaks the compiler or the GPU would take the others with it.
    const bool is_harmless =
        symptom_ == oracles::Symptom::kMismatch ||
        (is_interpreted_ && confirmed_.verdict.outcome == runtime::RunResult::kFault);
    const size_t most =
        is_harmless ? std::max<size_t>(std::min(best_->most_screened(), wanted), 1) : 1;
    Batch batch;
    for (; next < proposals.size() && batch.candidates.size() < most && InTime(); ++next) {
      TestCasePtr candidate = proposals[next]();
      if (!candidate || candidate->cost() >= best_->cost()) continue;
      if (batch.candidates.empty()) {
        batch.first = next;
      } else if (candidate->build() != batch.candidates[0]->build()) {
        break;
      }
      if (tried_.insert(candidate->Hash()).second) batch.candidates.push_back(std::move(candidate));
    }
    return batch;
  }

  // Tries one batch on each job at a time, takes from the first that has a failing candidate and
  // forgets those after it, so that the result is the same with any number of jobs.
  absl::Status RunPass(size_t pass) {
    Proposals proposals = best_->Passes()[pass].propose();
    // Only one of a batch is taken, so it is made about as large as one success needs.
    size_t wanted = kFirstBatch;
    for (size_t next = 0; next < proposals.size() && InTime();) {
      std::vector<Batch> batches;
      while (std::ssize(batches) < options_.jobs) {
        Batch batch = NextBatch(proposals, next, wanted);
        if (batch.candidates.empty()) break;
        wanted = std::max(wanted, 2 * batch.candidates.size());
        batches.push_back(std::move(batch));
      }
      const auto try_one = [&](size_t i) { return Try(batches[i]); };
      RETURN_IF_ERROR(batches.size() == 1 ? try_one(0)
                                          : ParallelFor(batches.size(), options_.jobs, try_one));
      const auto taken = std::ranges::find_if(
          batches, [](const Batch& batch) { return batch.failing != nullptr; });
      if (taken == batches.end()) continue;
      for (const Batch& later : std::span(taken + 1, batches.end())) {
        for (const TestCasePtr& candidate : later.candidates) tried_.erase(candidate->Hash());
      }
      best_ = taken->failing;
      if (const std::optional<oracles::Verdict>& verdict = taken->verdict)
        confirmed_ = {best_, *verdict};
      options_.watch.Tell(*best_);
      proposals = best_->Passes()[pass].propose();
      next = taken->first;
      wanted = 1 + (taken->candidates.size() / taken->suspects);
    }
    return absl::OkStatus();
  }

  const oracles::Testbed& testbed_;
  oracles::Testbed hasty_;
  const ReducerOptions& options_;
  oracles::Symptom symptom_;
  std::string message_;
  bool is_interpreted_;
  FailingCase confirmed_;
  TestCasePtr best_;  // It may have had only a quick look.
  absl::flat_hash_set<uint64_t> tried_;
  bool careful_ = false;
};

}  // namespace

absl::StatusOr<FailingCase> Reduce(const oracles::Testbed& testbed, FailingCase failure,
                                   const ReducerOptions& options) {
  return Reducer(testbed, std::move(failure), options).Run();
}

oracles::Testbed ForVariants(oracles::Testbed testbed, const oracles::Verdict& like) {
  if (like.kind == oracles::Verdict::kHang) testbed.compiler = &testbed.compiler->Hasty();
  return testbed;
}

absl::StatusOr<FailingSubject> SubjectOf(const Failure& failure) {
  ASSIGN_OR_RETURN(oracles::Subject subject, oracles::MakeSubject(failure.test));
  return FailingSubject{std::move(subject), failure.test.build, failure.verdict};
}

absl::StatusOr<oracles::Verdict> ExamineCase(const oracles::Testbed& testbed,
                                             const ir::Case& test) {
  ASSIGN_OR_RETURN(const oracles::Subject subject, oracles::MakeSubject(test));
  return Examine(testbed, subject, test.build);
}

absl::StatusOr<Failure> Reduce(const oracles::Testbed& testbed, Failure failure,
                               absl::Time deadline, const ProgramTest& forbidden,
                               const Watch<ir::Case>& watch) {
  const auto tell = [&](const TestCase& smaller) { watch.Tell(WsTestOf(smaller)); };
  ASSIGN_OR_RETURN(FailingCase reduced,
                   Reduce(testbed,
                          {std::make_shared<WsCase>(std::move(failure.test), forbidden),
                           std::move(failure.verdict)},
                          {.deadline = deadline, .watch = {watch.stop, tell}}));
  return Failure{WsTestOf(*reduced.test), std::move(reduced.verdict), std::move(failure.toolchain)};
}

}  // namespace warpsmith::triage
