#include "fuzz/campaign.h"

#include <algorithm>
#include <cmath>
#include <thread>

#include "absl/time/clock.h"
#include "ir/status_macros.h"
#include "ir/text.h"

namespace warpsmith {
namespace {

// At first every failure is new, and each finding lets many be attributed.
constexpr absl::Duration kStartingTime = absl::Minutes(2);
// What each job can save up for triage. Familiar failures get time only while half of it is there.
constexpr absl::Duration kMostCredit = absl::Milliseconds(500);
// Of the GPU's time after the start, what reducing its faults may take.
constexpr double kFaultShare = 0.1;
constexpr absl::Duration kBetweenMoments = absl::Seconds(5);
constexpr int kMostErrorsInARow = 8;

}  // namespace

absl::Status Campaign::Run(const std::function<void()>& tick) {
  ASSIGN_OR_RETURN(dealer_, Dealer::Make(options_.plan));
  ASSIGN_OR_RETURN(next_batch_, store_.FirstUnfinishedBatch(kBatchSize));
  RETURN_IF_ERROR(triage_.Load());
  start_ = counted_ = recorded_ = absl::Now();
  working_ = options_.jobs;
  std::vector<std::jthread> jobs;
  jobs.reserve(options_.jobs);
  for (int i = 0; i < options_.jobs; ++i) jobs.emplace_back([this] { Work(); });
  for (absl::Time next_moment = start_; working_ > 0;) {
    absl::Status recorded = RecordTime();
    if (absl::Now() >= next_moment) {
      recorded.Update(store_.AddMoment());
      // A long campaign needs fewer of them.
      next_moment = absl::Now() + std::max(kBetweenMoments, (absl::Now() - start_) / 200);
    }
    if (!recorded.ok()) Report(recorded);
    absl::SleepFor(absl::Milliseconds(100));
    const absl::Duration over = absl::Now() - start_ - options_.duration;
    out_of_time_ = over >= absl::ZeroDuration();
    if (out_of_time_ && (!WantsOvertime() || over >= options_.overtime)) stop_ = true;
    tick();
  }
  jobs.clear();
  RETURN_IF_ERROR(fatal_);
  RETURN_IF_ERROR(RecordTime());
  return store_.AddMoment();
}

absl::Status Campaign::RecordTime() {
  std::unique_lock lock(mutex_);
  CountTriageTime();
  const int64_t elapsed = absl::ToInt64Milliseconds(counted_ - recorded_);
  const int64_t in_triage = absl::ToInt64Milliseconds(unrecorded_triage_);
  recorded_ += absl::Milliseconds(elapsed);
  unrecorded_triage_ -= absl::Milliseconds(in_triage);
  lock.unlock();
  return store_.AddTotals({{"milliseconds", elapsed},
                           {"milliseconds_of_jobs", elapsed * options_.jobs},
                           {"milliseconds_reducing", in_triage}});
}

void Campaign::Work() {
  while (!stop_) {
    absl::StatusOr<bool> worked = DoTriage(true);
    if (worked.ok() && !*worked) worked = RunNextBatch();
    // With all cases run, what is still unfamiliar gets all the time.
    if (worked.ok() && !*worked) worked = DoTriage(false);
    Report(worked.status());
    if (worked.ok() && !*worked) break;
  }
  --working_;
}

double Campaign::TriageJobs() const {
  const double share = options_.reduce_share;
  const bool starting = absl::Now() - start_ < kStartingTime;
  return options_.jobs * (starting ? std::max(share, std::min(2 * share, 0.5)) : share);
}

void Campaign::CountTriageTime() {
  const absl::Time now = absl::Now();
  const absl::Duration passed = now - std::exchange(counted_, now);
  unrecorded_triage_ += passed * in_triage_;
  triage_credit_ = std::min(triage_credit_ + (passed * (TriageJobs() - in_triage_)),
                            kMostCredit * options_.jobs);
}

absl::StatusOr<bool> Campaign::DoTriage(bool within_share) {
  std::unique_lock lock(mutex_);
  CountTriageTime();
  if (within_share && (triage_credit_ <= absl::ZeroDuration() ||
                       in_triage_ >= std::max(1.0, std::floor(TriageJobs()))))
    return false;
  ++in_triage_;
  const absl::Time start = absl::Now();
  // One job is kept for attribution, as a reduction may take minutes.
  const bool reduces = !within_share || reducing_ < std::max(1.0, std::floor(TriageJobs()) - 1);
  reducing_ += reduces ? 1 : 0;
  const Appetite appetite{
      reduces, within_share ? triage_credit_ > kMostCredit * options_.jobs / 2 : WantsOvertime(),
      !within_share || triage_.time_on_faults() < (start - start_ - kStartingTime) * kFaultShare};
  lock.unlock();
  absl::StatusOr<bool> worked;
  // A batch between two quick steps would leave the share unused.
  do {
    worked = triage_.Step(appetite, [&](const Finding& finding) {
      if (finding.verdict != "disputed") found_new_ = true;
      options_.notify(Cat("new: ", finding.folder, "  ", finding.title));
    });
  } while (worked.value_or(false) && !stop_ && absl::Now() - start < kMostCredit);
  lock.lock();
  CountTriageTime();
  --in_triage_;
  reducing_ -= reduces ? 1 : 0;
  return worked;
}

void Campaign::Report(const absl::Status& status) {
  if (absl::IsCancelled(status)) return;
  const std::lock_guard lock(mutex_);
  errors_in_a_row_ = status.ok() ? 0 : errors_in_a_row_ + 1;
  if (status.ok()) return;
  options_.notify(Cat("warning: ", status.message()));
  store_.AddTotals({{"tool_errors", 1}}).IgnoreError();
  if (errors_in_a_row_ < kMostErrorsInARow) return;
  fatal_.Update(WithContext(status, "the campaign can make no progress"));
  stop_ = true;
}

absl::StatusOr<bool> Campaign::RunNextBatch() {
  const int64_t batch = next_batch_++;
  const int64_t end = std::min(kBatchSize, options_.cases - (batch * kBatchSize));
  if (end <= 0 || out_of_time_) return false;
  ASSIGN_OR_RETURN(const int64_t done, store_.CasesDone(batch));
  if (done >= end) return true;
  const Assignment assignment = dealer_.At(batch);
  ASSIGN_OR_RETURN(BatchResult result, RunBatch(options_.triage.rigs[assignment.toolchain].testbed,
                                                assignment, done, end, triage_.Avoided()));
  const std::string toolchain = options_.plan.toolchains[assignment.toolchain].name();
  result.totals["toolchain_" + toolchain] = end - done;
  for (Failure& failure : result.failures) failure.toolchain = toolchain;
  RETURN_IF_ERROR(store_.RecordBatch(batch, end, result.totals, result.failures));
  return true;
}

}  // namespace warpsmith
