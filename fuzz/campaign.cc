#include "fuzz/campaign.h"

#include <algorithm>
#include <thread>

#include "absl/time/clock.h"
#include "ir/status_macros.h"
#include "ir/text.h"

namespace warpsmith {
namespace {

// Familiar failures get time only while reducing has had under this much of its share.
constexpr double kFamiliarPart = 0.4;
constexpr absl::Duration kLongestReduction = absl::Seconds(120);
constexpr int kMostErrorsInARow = 8;

}  // namespace

absl::Status Campaign::Run(const std::function<void()>& tick) {
  ASSIGN_OR_RETURN(dealer_, Dealer::Make(options_.plan));
  ASSIGN_OR_RETURN(next_batch_, store_.FirstUnfinishedBatch(kBatchSize));
  start_ = absl::Now();
  working_ = options_.jobs;
  std::vector<std::jthread> jobs;
  jobs.reserve(options_.jobs);
  for (int i = 0; i < options_.jobs; ++i) jobs.emplace_back([this] { Work(); });
  int64_t recorded = 0;
  const auto record_time = [&] {
    const int64_t elapsed = absl::ToInt64Milliseconds(absl::Now() - start_);
    return store_.AddTotals({{"milliseconds", elapsed - std::exchange(recorded, elapsed)}});
  };
  while (working_ > 0) {
    absl::SleepFor(absl::Milliseconds(100));
    if (absl::Now() - start_ >= options_.duration) stop_ = true;
    if (const absl::Status status = record_time(); !status.ok()) Report(status);
    tick();
  }
  jobs.clear();
  RETURN_IF_ERROR(fatal_);
  return record_time();
}

void Campaign::Work() {
  while (!stop_) {
    const double share = options_.reduce_share;
    absl::StatusOr<bool> worked =
        MayReduce(share) ? ReduceNext(MayReduce(share * kFamiliarPart)) : false;
    if (worked.ok() && !*worked) worked = RunNextBatch();
    // With all cases run, what is still unfamiliar gets all the time.
    if (worked.ok() && !*worked) worked = ReduceNext(false);
    Report(worked.status());
    if (worked.ok() && !*worked) break;
  }
  --working_;
}

bool Campaign::MayReduce(double share_of_time) const {
  const std::lock_guard lock(mutex_);
  return reducing_ < std::max(1.0, options_.jobs * options_.reduce_share) &&
         time_reducing_ < (absl::Now() - start_) * options_.jobs * share_of_time;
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
  if (end <= 0) return false;
  ASSIGN_OR_RETURN(const int64_t done, store_.CasesDone(batch));
  if (done >= end) return true;
  const Assignment assignment = dealer_.At(batch);
  ASSIGN_OR_RETURN(BatchResult result,
                   RunBatch(options_.testbeds[assignment.toolchain], assignment, done, end));
  const std::string toolchain = options_.plan.toolchains[assignment.toolchain].name();
  result.totals["toolchain_" + toolchain] = end - done;
  for (Failure& failure : result.failures) failure.toolchain = toolchain;
  RETURN_IF_ERROR(store_.RecordBatch(batch, end, result.totals, result.failures));
  return true;
}

absl::StatusOr<bool> Campaign::ReduceNext(bool even_familiar) {
  ASSIGN_OR_RETURN(const std::optional<QueuedFailure> queued, store_.TakeFailure(even_familiar));
  if (!queued) return false;
  const absl::Time start = absl::Now();
  {
    const std::lock_guard lock(mutex_);
    ++reducing_;
  }
  const absl::Status status = ReduceAndRecord(*queued);
  const absl::Duration taken = absl::Now() - start;
  {
    const std::lock_guard lock(mutex_);
    --reducing_;
    time_reducing_ += taken;
  }
  RETURN_IF_ERROR(store_.AddTotals({{"milliseconds_reducing", absl::ToInt64Milliseconds(taken)}}));
  RETURN_IF_ERROR(status);
  return true;
}

absl::Status Campaign::ReduceAndRecord(const QueuedFailure& queued) {
  const std::vector<Toolchain>& toolchains = options_.plan.toolchains;
  const auto named = std::ranges::find(toolchains, queued.toolchain, &Toolchain::name);
  const size_t toolchain = named == toolchains.end() ? 0 : named - toolchains.begin();
  const Testbed& testbed = options_.testbeds[toolchain];
  Failure failure{queued.test, {}};
  ASSIGN_OR_RETURN(failure.verdict, ExamineCase(testbed, failure.test));
  if (failure.verdict.is_failure()) {
    ASSIGN_OR_RETURN(failure, Reduce(testbed, std::move(failure), absl::Now() + kLongestReduction));
  } else {
    failure.verdict = {.kind = Verdict::kFlaky,
                       .detail = Cat("first seen as ", queued.verdict, ", and then it passed")};
  }
  ASSIGN_OR_RETURN(const bool is_new,
                   store_.RecordReduced(queued, failure, {toolchains[toolchain], options_.gpu}));
  const Finding finding = Summarize(failure);
  if (is_new) options_.notify(Cat("new: ", finding.folder, "  ", finding.title));
  return absl::OkStatus();
}

}  // namespace warpsmith
