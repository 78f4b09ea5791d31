#include "fuzz/campaign/campaign.h"

#include <algorithm>
#include <cmath>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "fuzz/campaign/status_text.h"
#include "support/process.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr absl::Duration kStartingTime = absl::Minutes(2);
constexpr int64_t kStartingBatches = 32;  // If those take longer.
// What each job can save up for triage. Familiar failures get time only while half of it is there.
constexpr absl::Duration kMostCredit = absl::Milliseconds(500);
// Of the GPU's time after the start, what reducing its faults may take.
constexpr double kFaultShare = 0.1;
// Of the jobs' time. A hang takes minutes to confirm and reduce, and few can be steered around.
constexpr absl::Duration kBetweenHangs = absl::Minutes(30);
constexpr absl::Duration kBetweenMoments = absl::Seconds(5);
constexpr absl::Duration kBetweenRecords = absl::Seconds(1);
constexpr int kTriesOfABatch = 3;
// Beside one for each job, as one event may kill all their workers.
constexpr int kMostErrorsInARow = 8;
// Past this many failures in the queue, of some 60 KB each, triage gets all the time.
constexpr int64_t kMostBacklog = 5000;

}  // namespace

double TriageShare(double usual, int64_t batches, absl::Duration since_news) {
  const bool pays = since_news < kStartingTime || batches < kStartingBatches;
  return pays ? std::max(usual, std::min(2 * usual, 0.5)) : usual;
}

Campaign::Campaign(Options options, triage::Store& store, std::atomic<bool>& stop)
    : slots_(options.jobs),
      options_(std::move(options)),
      triage_(options_.triage, store),
      store_(store),
      stop_(stop) {
  // Triage has its own copy of the configurations, and keeps its slot.
  for (triage::Configuration& config : options_.triage.configs) {
    for (runtime::Executor*& executor : config.testbed.executors)
      executor = slots_.Yielding(executor);
  }
}

absl::Status Campaign::Run(const std::function<void()>& tick) {
  ASSIGN_OR_RETURN(schedule_, BatchSchedule::Make(options_.plan));
  ASSIGN_OR_RETURN(const int64_t unfinished, store_.progress().FirstUnfinishedBatch(kBatchSize));
  next_round_ = unfinished / options_.shard.count;
  ASSIGN_OR_RETURN(const triage::CampaignState state, store_.Read());
  next_mutant_ = state.total("kernel_mutants");
  RETURN_IF_ERROR(triage_.Load());
  start_ = last_news_ = counted_ = recorded_ = absl::Now();
  working_ = slots_.threads();
  std::vector<std::jthread> jobs(slots_.threads());
  for (std::jthread& job : jobs) job = std::jthread([this] { Work(); });
  absl::Time next_record = start_;
  for (absl::Time next_moment = start_; working_ > 0;) {
    if (absl::Now() >= next_record) {
      next_record = absl::Now() + kBetweenRecords;
      absl::Status recorded = RecordTime();
      is_swamped_ = store_.queue().CountBacklog().value_or(0) >= kMostBacklog;
      if (absl::Now() >= next_moment) {
        recorded.Update(store_.progress().AddMoment());
        if (options_.shifts_budget) recorded.Update(UpdateBudget());
        ReturnFreeMemory();
        // A long campaign needs fewer of them.
        next_moment = absl::Now() + std::max(kBetweenMoments, (absl::Now() - start_) / 200);
      }
      if (!recorded.ok()) Report(recorded);
    }
    absl::SleepFor(absl::Milliseconds(100));
    const absl::Duration over = absl::Now() - start_ - options_.duration;
    out_of_time_ = over >= absl::ZeroDuration();
    if (out_of_time_ && (!WantsOvertime() || over >= options_.overtime)) stop_ = true;
    tick();
  }
  jobs.clear();
  stop_ = true;
  RETURN_IF_ERROR(fatal_);
  RETURN_IF_ERROR(RecordTime());
  return store_.progress().AddMoment();
}

absl::Status Campaign::RecordTime() {
  std::unique_lock lock(mutex_);
  CountTriageTime();
  const int64_t elapsed = absl::ToInt64Milliseconds(counted_ - recorded_);
  const int64_t in_triage = absl::ToInt64Milliseconds(unrecorded_triage_);
  recorded_ += absl::Milliseconds(elapsed);
  unrecorded_triage_ -= absl::Milliseconds(in_triage);
  lock.unlock();
  return store_.progress().AddTotals({{"milliseconds", elapsed},
                                      {"milliseconds_of_jobs", elapsed * options_.jobs},
                                      {"milliseconds_reducing", in_triage}});
}

absl::Status Campaign::UpdateBudget() {
  ASSIGN_OR_RETURN(const triage::CampaignProgress progress, store_.progress().Read());
  const std::lock_guard lock(mutex_);
  budget_ = Budget(progress.totals);
  return absl::OkStatus();
}

double Campaign::GuidedShare(const Budget& budget) const {
  if (!options_.shifts_guided_share) return options_.guided_share;
  const double mutants = options_.guided_share * budget.Weight({kMutantTrait});
  return mutants / (mutants + ((1 - options_.guided_share) * budget.Weight({kFreshTrait})));
}

absl::Duration Campaign::BusyTime() const {
  absl::Duration sum;
  for (const absl::Duration time : std::span(finished_after_).last(options_.jobs)) sum += time;
  return sum / options_.jobs;
}

double Campaign::FinishedShare() const {
  return in_batches_ > absl::ZeroDuration() ? absl::FDivDuration(in_finished_batches_, in_batches_)
                                            : 0;
}

void Campaign::Work() {
  slots_.Take();
  while (!stop_) {
    absl::StatusOr<bool> worked = DoTriage(!is_swamped_);
    if (worked.ok() && !*worked) worked = TryOwnKernel();
    if (worked.ok() && !*worked) worked = RunNextBatch();
    // With all cases run, what is still unfamiliar gets all the time.
    if (worked.ok() && !*worked && options_.finishes_triage) worked = DoTriage(false);
    if (worked.ok() && !*worked) break;
    Report(worked.status());
  }
  slots_.Give();
  const std::lock_guard lock(mutex_);
  finished_after_.push_back(absl::Now() - start_);
  --working_;
}

double Campaign::TriageJobs() const {
  return options_.jobs * TriageShare(options_.reduce_share, next_round_, absl::Now() - last_news_);
}

// Jobs come to triage only between batches, so what a slow batch earns must keep until its end.
absl::Duration Campaign::MostCredit() const {
  return std::max(kMostCredit * options_.jobs, last_batch_time_ * TriageJobs());
}

void Campaign::CountTriageTime() {
  const absl::Time now = absl::Now();
  const absl::Duration passed = now - std::exchange(counted_, now);
  unrecorded_triage_ += passed * in_triage_;
  triage_credit_ = std::min(triage_credit_ + (passed * (TriageJobs() - in_triage_)), MostCredit());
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
  const triage::QueueFilter filter{
      reduces, within_share ? triage_credit_ > kMostCredit * options_.jobs / 2 : WantsOvertime(),
      !within_share || triage_.time_on_faults() < (start - start_ - kStartingTime) * kFaultShare};
  lock.unlock();
  absl::StatusOr<bool> worked;
  // A batch between two quick steps would leave the share unused.
  do {
    worked = triage_.Step(filter, [&](const triage::Finding& finding) { Announce(finding); });
  } while (worked.value_or(false) && !stop_ && absl::Now() - start < kMostCredit);
  lock.lock();
  CountTriageTime();
  --in_triage_;
  reducing_ -= reduces ? 1 : 0;
  return worked;
}

void Campaign::Announce(const triage::Finding& finding) {
  if (finding.verdict.is_bug()) found_new_ = true;
  options_.notify(NewsLine(finding));
  const std::lock_guard lock(mutex_);
  if (finding.is_finding()) last_news_ = absl::Now();
}

absl::StatusOr<bool> Campaign::TryOwnKernel() {
  std::unique_lock lock(mutex_);
  if (options_.own_kernels == nullptr || out_of_time_ || in_own_kernels_ > in_batches_ ||
      !options_.own_kernels->has_any())
    return false;
  lock.unlock();
  const absl::Time start = absl::Now();
  const absl::Cleanup count = [&] {
    const std::lock_guard for_time(mutex_);
    in_own_kernels_ += absl::Now() - start;
  };
  const uint64_t seed =
      DeriveSeed(DeriveSeed(~options_.plan.seed, options_.shard.index), next_mutant_++);
  ASSIGN_OR_RETURN(const OwnKernels::Outcome outcome,
                   options_.own_kernels->Try(options_.triage.configs[0], seed));
  RETURN_IF_ERROR(store_.progress().AddTotals(outcome.totals));
  if (outcome.failure) {
    RETURN_IF_ERROR(triage_.FileKernel(outcome.queued, *outcome.failure,
                                       [&](const triage::Finding& finding) { Announce(finding); }));
  }
  return true;
}

void Campaign::Report(const absl::Status& status) {
  if (absl::IsCancelled(status)) return;
  const std::lock_guard lock(mutex_);
  errors_in_a_row_ = status.ok() ? 0 : errors_in_a_row_ + 1;
  if (absl::IsAborted(status)) {
    // What a broken GPU computes cannot be trusted, so nothing is tried again.
    fatal_.Update(status);
  } else if (!status.ok()) {
    options_.notify(Cat("warning: ", status.message()));
    store_.progress().AddTotals({{"tool_errors", 1}}).IgnoreError();
    if (errors_in_a_row_ >= kMostErrorsInARow + options_.jobs)
      fatal_.Update(WithContext(status, "the campaign can make no progress"));
  }
  if (!fatal_.ok()) stop_ = true;
}

absl::StatusOr<bool> Campaign::RunNextBatch() {
  BatchOrder order{.first = kBatchSize};
  int64_t batch = 0;
  while (order.first >= order.end) {
    batch = options_.shard.Batch(next_round_++);
    order.end = CasesIn(batch, options_.cases);
    if (order.end <= 0 || out_of_time_ || stop_) return false;
    ASSIGN_OR_RETURN(order.first, store_.progress().CasesDone(batch));
  }
  std::unique_lock lock(mutex_);
  order.budget = budget_;
  lock.unlock();
  order.assignment = schedule_.At(batch, order.budget);
  order.avoided = triage_.Avoided();
  order.confirms = options_.confirms;
  const absl::Time start = absl::Now();
  if (options_.shifts_budget)
    order.hangs_to_follow =
        hangs_.load() * kBetweenHangs <= (start - start_) * options_.jobs ? 1 : 0;
  // Slow kernels are recorded a few at a time, so that the end of a short run loses little.
  constexpr int64_t kSlowCases = 8;
  const bool is_slow =
      routes::RouteOf(order.assignment.builds[0]).traits.compile_cost >= kSlowCases;
  absl::Status status;
  for (const int64_t end = order.end; order.first < end && status.ok(); order.first = order.end) {
    order.end = is_slow ? std::min(end, order.first + kSlowCases) : end;
    status = RunAndRecord(order);
    for (int tries = 1; !status.ok() && tries < kTriesOfABatch && !stop_; ++tries) {
      if (absl::IsAborted(status) || absl::IsCancelled(status)) break;
      Report(status);
      status = RunAndRecord(order);
    }
  }
  const absl::Duration time = absl::Now() - start;
  lock.lock();
  in_batches_ += time;
  RETURN_IF_ERROR(status);
  in_finished_batches_ += time;
  last_batch_time_ = time;
  return true;
}

absl::Status Campaign::RunAndRecord(BatchOrder order) {
  const Assignment& assignment = order.assignment;
  order.guided = options_.guide != nullptr;
  if (order.guided) {
    const double mutants = GuidedShare(order.budget) * static_cast<double>(order.end - order.first);
    ASSIGN_OR_RETURN(order.picks, options_.guide->Picks(static_cast<int>(std::lround(mutants))));
  }
  ASSIGN_OR_RETURN(BatchResult result,
                   RunBatch(options_.triage.configs[assignment.toolchain].testbed, order));
  const std::string toolchain = options_.plan.toolchains[assignment.toolchain].name();
  result.totals["toolchain_" + toolchain] = order.end - order.first;
  for (triage::Failure& failure : result.failures) {
    failure.toolchain = toolchain;
    hangs_ += failure.verdict.kind == oracles::Verdict::kHang ? 1 : 0;
  }
  if (order.guided) RETURN_IF_ERROR(options_.guide->Report(std::move(result.units)));
  const runtime::Signals unseen = Unseen(result.signals);
  RETURN_IF_ERROR(
      store_.RecordBatch(assignment.batch, order.end, result.totals, result.failures, unseen));
  const std::lock_guard lock(mutex_);
  seen_.insert(unseen.begin(), unseen.end());
  return absl::OkStatus();
}

runtime::Signals Campaign::Unseen(const std::vector<runtime::Signals>& signals) const {
  const std::lock_guard lock(mutex_);
  std::set<runtime::Signal> unseen;
  for (const runtime::Signals& of_one : signals) {
    std::ranges::copy_if(of_one, std::inserter(unseen, unseen.end()),
                         [&](runtime::Signal one) { return !seen_.contains(one); });
  }
  return {unseen.begin(), unseen.end()};
}

}  // namespace warpsmith::fuzz
