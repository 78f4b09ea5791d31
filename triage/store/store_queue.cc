// The failures that wait in a store, and what becomes of them.

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "ir/ws/ws_format.h"
#include "support/status_macros.h"
#include "triage/store/backup.h"
#include "triage/store/store.h"

namespace warpsmith {
namespace {

// Past this, a familiar failure is only counted. Each takes about 60 KB.
constexpr int64_t kMostFamiliar = 2000;
constexpr int64_t kMostVariants = 40;

}  // namespace

absl::Status Store::Enqueue(const Failure& failure) {
  RETURN_IF_ERROR(database_.Execute(
      "INSERT INTO queue (familiar, verdict, form, toolchain) VALUES (0, ?, ?, ?)",
      {failure.verdict.name(), absl::StrJoin(FormOf(failure.test.program), " "),
       failure.toolchain}));
  return AddQueuedCase(PrintCase(failure.test));
}

absl::Status Store::AddQueuedCase(const std::string& text) {
  ASSIGN_OR_RETURN(const auto id, database_.Query("SELECT last_insert_rowid()"));
  RETURN_IF_ERROR(
      database_.Execute("INSERT INTO queued_cases VALUES (?, ?)", {id[0][0].number, text}));
  return Backup::OfFailure(folder_, id[0][0].number).Save(database_);
}

absl::Status Store::Dequeue(int64_t id) {
  Release(id);
  Backup::OfFailure(folder_, id).Remove();
  RETURN_IF_ERROR(database_.Execute("DELETE FROM queue WHERE id = ?", {id}));
  return database_.Execute("DELETE FROM queued_cases WHERE id = ?", {id});
}

void Store::Release(int64_t id) {
  if (const auto taken = taken_.extract(id))
    time_on_verdict_[taken.mapped().verdict] += absl::Now() - taken.mapped().since;
}

absl::Duration Store::TimeOn(const std::string& verdict) const {
  const auto past = time_on_verdict_.find(verdict);
  absl::Duration time = past == time_on_verdict_.end() ? absl::ZeroDuration() : past->second;
  // Work under way counts as taking as long again, or all jobs would pile onto one verdict.
  for (const auto& [id, taken] : taken_) {
    if (taken.verdict == verdict) time += absl::Seconds(1) + (2 * (absl::Now() - taken.since));
  }
  return time;
}

absl::StatusOr<std::optional<QueuedFailure>> Store::TakeFailure(const QueueFilter& filter) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(
      const auto verdicts,
      database_.Query(
          "SELECT verdict, (SELECT count(*) FROM findings AS f WHERE f.verdict = q.verdict)"
          " FROM (SELECT DISTINCT verdict FROM queue) AS q"));
  std::optional<QueuedFailure> best;
  std::tuple<bool, bool, absl::Duration> best_rank;
  for (const Database::Row& group : verdicts) {
    const std::string& verdict = group[0].text;
    const bool reduces = filter.reductions && (filter.gpu_faults || verdict != "runtime fault");
    // Short programs reduce fastest.
    ASSIGN_OR_RETURN(
        const auto rows,
        database_.Query(
            "SELECT id, toolchain, tried, familiar, audit_of FROM queue WHERE verdict = ?"
            " AND (NOT tried OR (? AND familiar <= ?)) ORDER BY tried, familiar, length(form) "
            "LIMIT ?",
            {verdict, reduces ? 1 : 0, filter.familiar ? 1 : 0, std::ssize(taken_) + 1}));
    const auto free = std::ranges::find_if(
        rows, [&](const Database::Row& row) { return !taken_.contains(row[0].number); });
    if (free == rows.end()) continue;
    const Database::Row& row = *free;
    // In plain proportion to its findings, wrong code would leave a rare crash waiting for hours.
    const double weight = std::sqrt(static_cast<double>(group[1].number + 1));
    const std::tuple rank(row[2].number != 0, row[3].number != 0, TimeOn(verdict) / weight);
    if (best && rank >= best_rank) continue;
    best = {row[0].number,      verdict,    {}, row[1].text, row[2].number != 0,
            row[3].number != 0, row[4].text};
    best_rank = rank;
  }
  if (!best) return best;
  taken_[best->id] = {best->verdict, absl::Now()};
  ASSIGN_OR_RETURN(const auto text,
                   database_.Query("SELECT ws FROM queued_cases WHERE id = ?", {best->id}));
  ASSIGN_OR_RETURN(best->test, ParseCase(text.empty() ? "" : text[0][0].text));
  return best;
}

absl::Status Store::PutBack(const QueuedFailure& queued) {
  return Transaction([&] {
    Release(queued.id);
    ASSIGN_OR_RETURN(const auto familiar, database_.Query("SELECT sum(familiar) FROM queue"));
    if (queued.familiar && familiar[0][0].number >= kMostFamiliar) {
      RETURN_IF_ERROR(Dequeue(queued.id));
      return Add({{"failures_not_kept", 1}});
    }
    return database_.Execute("UPDATE queue SET tried = 1, familiar = ? WHERE id = ?",
                             {queued.familiar ? 1 : 0, queued.id});
  });
}

void Store::GiveUp(int64_t id) {
  constexpr int kMostErrors = 3;
  const std::lock_guard lock(mutex_);
  Release(id);
  if (++errors_[id] >= kMostErrors) taken_[id] = {};
}

absl::StatusOr<int64_t> Store::CountBacklog() {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto rows,
                   database_.Query("SELECT count(*) FROM queue WHERE NOT familiar"));
  return rows[0][0].number;
}

absl::Status Store::RecordAttributed(const QueuedFailure& queued, const Cause& cause) {
  return Transaction([&] {
    ASSIGN_OR_RETURN(const auto stored,
                     database_.Query("SELECT 1 FROM causes WHERE id = ?", {cause.id}));
    if (stored.empty()) RETURN_IF_ERROR(PutCause(cause));
    RETURN_IF_ERROR(AddHits(cause.id, 1));
    RETURN_IF_ERROR(Add({{"failures_attributed", 1}}));
    if (queued.audit_of.empty()) return Dequeue(queued.id);
    Release(queued.id);
    RETURN_IF_ERROR(
        database_.Execute("UPDATE queue SET tried = 1, familiar = 0, audit_of = ? WHERE id = ?",
                          {queued.audit_of, queued.id}));
    return Backup::OfFailure(folder_, queued.id).Save(database_);
  });
}

absl::Status Store::RecordReduced(const QueuedFailure& queued, const Filing& filing) {
  const std::string& id = filing.cause.id;
  return Transaction([&] {
    RETURN_IF_ERROR(PutCause(filing.cause));
    if (filing.example) {
      ASSIGN_OR_RETURN(const Files files, FilesOf(*filing.example));
      RETURN_IF_ERROR(PutExample(filing.example->finding, files));
    }
    if (filing.from_cpp) RETURN_IF_ERROR(PutCppCase(id, FilesOfCppCase(*filing.from_cpp)));
    RETURN_IF_ERROR(AddHits(id, 1));
    RETURN_IF_ERROR(Add({{"failures_reduced", 1}}));
    if (!queued.audit_of.empty()) {
      RETURN_IF_ERROR(AddHits(queued.audit_of, -1));
      RETURN_IF_ERROR(Add({{"failures_attributed", -1},
                           {"audits", 1},
                           {"audits_wrong", queued.audit_of == id ? 0 : 1}}));
    }
    ASSIGN_OR_RETURN(const auto kept,
                     database_.Query("SELECT count(*) FROM reductions WHERE cause = ?", {id}));
    const bool keeps =
        kept[0][0].number < kMostVariants || !(queued.audit_of.empty() || queued.audit_of == id);
    RETURN_IF_ERROR(database_.Execute(
        "INSERT INTO reductions VALUES (?, ?, ?, ?, ?)",
        {id, filing.milliseconds, queued.audit_of, keeps ? PrintCase(filing.reduced) : "",
         keeps ? PrintCause(filing.evidence) : ""}));
    return Dequeue(queued.id);
  });
}

}  // namespace warpsmith
