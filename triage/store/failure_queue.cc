#include "triage/store/failure_queue.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "ir/ws/ws_format.h"
#include "support/status_macros.h"
#include "triage/pattern/form.h"

namespace warpsmith::triage {

absl::Status FailureQueue::Add(const Failure& failure) {
  return Insert({0, failure.verdict.name(), absl::StrJoin(FormOf(failure.test.program), " "),
                 failure.toolchain, "", failure.traits},
                PrintCase(failure.test));
}

absl::Status FailureQueue::AddAudit(const Failure& failure, const std::string& id) {
  ASSIGN_OR_RETURN(const int64_t waiting,
                   storage_.Number("SELECT count(*) FROM queue WHERE audit_of = ?", {id}));
  if (waiting > 0) return absl::OkStatus();
  return Insert({0, failure.verdict.name(), "", failure.toolchain, id, ""},
                PrintCase(failure.test));
}

absl::Status FailureQueue::Insert(const Database::Parameters& columns, const std::string& text) {
  ASSIGN_OR_RETURN(
      const int64_t id,
      storage_.Number(
          "INSERT INTO queue (familiar, verdict, form, toolchain, audit_of, traits, tried)"
          " VALUES (?, ?, ?, ?, ?5, ?6, ?5 != '') RETURNING id",
          columns));
  RETURN_IF_ERROR(storage_.Execute("INSERT INTO queued_cases VALUES (?, ?)", {id, text}));
  return storage_.Save(Backup::OfFailure(storage_.folder(), id));
}

absl::Status FailureQueue::Remove(int64_t id) {
  Release(id);
  gpu_faults_.erase(id);
  Backup::OfFailure(storage_.folder(), id).Remove();
  RETURN_IF_ERROR(storage_.Execute("DELETE FROM queue WHERE id = ?", {id}));
  return storage_.Execute("DELETE FROM queued_cases WHERE id = ?", {id});
}

absl::Status FailureQueue::Clear() {
  ASSIGN_OR_RETURN(const auto rows, storage_.Query("SELECT id FROM queue"));
  for (const Database::Row& row : rows) RETURN_IF_ERROR(Remove(row[0].number));
  return absl::OkStatus();
}

absl::Status FailureQueue::Adopt(FailureQueue& other,
                                 const std::map<std::string, std::string>& ids) {
  // Another campaign may have found its cause, so attribution is tried again.
  return other.storage_.ForEach(
      "SELECT familiar, verdict, form, toolchain, audit_of, ws, traits FROM queue JOIN "
      "queued_cases "
      "USING (id)",
      [&](const Database::Row& row) {
        const std::string audit_of = ids.contains(row[4].text) ? ids.at(row[4].text) : "";
        return Insert({row[0].number, row[1].text, row[2].text, row[3].text, audit_of, row[6].text},
                      row[5].text);
      });
}

void FailureQueue::Release(int64_t id) {
  if (const auto taken = taken_.extract(id))
    time_on_verdict_[taken.mapped().verdict] += absl::Now() - taken.mapped().since;
}

absl::Duration FailureQueue::TimeOn(oracles::VerdictClass verdict) {
  absl::Duration time = time_on_verdict_[verdict];
  // Work under way counts as taking as long again, or all jobs would pile onto one verdict.
  for (const auto& [id, taken] : taken_) {
    if (taken.verdict == verdict) time += absl::Seconds(1) + (2 * (absl::Now() - taken.since));
  }
  return time;
}

absl::StatusOr<std::optional<QueuedFailure>> FailureQueue::Take(const QueueFilter& filter) {
  const auto lock = storage_.Lock();
  ASSIGN_OR_RETURN(
      const auto verdicts,
      storage_.Query(
          "SELECT verdict, (SELECT count(*) FROM findings AS f WHERE f.verdict = q.verdict)"
          " FROM (SELECT DISTINCT verdict FROM queue) AS q"));
  std::optional<QueuedFailure> best;
  std::tuple<bool, bool, absl::Duration> best_rank;
  for (const Database::Row& group : verdicts) {
    ASSIGN_OR_RETURN(const oracles::VerdictClass verdict,
                     oracles::VerdictClass::Parse(group[0].text));
    const bool skips = !filter.gpu_faults && verdict.kind == oracles::Verdict::kRuntimeFault;
    const int64_t most = std::ssize(taken_) + (skips ? std::ssize(gpu_faults_) : 0) + 1;
    // Short programs reduce fastest.
    ASSIGN_OR_RETURN(
        const auto rows,
        storage_.Query(
            "SELECT id, toolchain, tried, familiar, audit_of, traits FROM queue WHERE verdict = ?"
            " AND (NOT tried OR (? AND familiar <= ?)) ORDER BY tried, familiar, length(form) "
            "LIMIT ?",
            {group[0].text, filter.reductions ? 1 : 0, filter.familiar ? 1 : 0, most}));
    const auto free = std::ranges::find_if(rows, [&](const Database::Row& row) {
      return !taken_.contains(row[0].number) && !(skips && gpu_faults_.contains(row[0].number));
    });
    if (free == rows.end()) continue;
    const Database::Row& row = *free;
    // In plain proportion to its findings, wrong code would leave a rare crash waiting for hours.
    const double weight = std::sqrt(static_cast<double>(group[1].number + 1));
    const std::tuple rank(row[2].number != 0, row[3].number != 0, TimeOn(verdict) / weight);
    if (best && rank >= best_rank) continue;
    best = {row[0].number,      verdict,    {}, row[1].text, row[2].number != 0,
            row[3].number != 0, row[4].text};
    best->traits = row[5].text;
    best_rank = rank;
  }
  if (!best) return best;
  taken_[best->id] = {best->verdict, absl::Now()};
  ASSIGN_OR_RETURN(const auto ws,
                   storage_.Value("SELECT ws FROM queued_cases WHERE id = ?", {best->id}));
  ASSIGN_OR_RETURN(best->test, routes::ParseCase(ws.text));
  return best;
}

absl::Status FailureQueue::PutBack(const QueuedFailure& queued) {
  // Past this, a familiar failure is only counted. Each takes about 60 KB.
  constexpr int64_t kMostFamiliar = 2000;
  return storage_.Transaction([&] {
    Release(queued.id);
    ASSIGN_OR_RETURN(const int64_t familiar, storage_.Number("SELECT sum(familiar) FROM queue"));
    if (queued.familiar && familiar >= kMostFamiliar) {
      RETURN_IF_ERROR(Remove(queued.id));
      return progress_.AddTotals({{"failures_not_kept", 1}});
    }
    RETURN_IF_ERROR(
        storage_.Execute("UPDATE queue SET tried = 1, familiar = ?, audit_of = ? WHERE id = ?",
                         {queued.familiar ? 1 : 0, queued.audit_of, queued.id}));
    // One that is audited has been counted, which a rebuilt database must know.
    if (queued.audit_of.empty()) return absl::OkStatus();
    return storage_.Save(Backup::OfFailure(storage_.folder(), queued.id));
  });
}

void FailureQueue::NoteGpuFault(int64_t id) {
  const auto lock = storage_.Lock();
  gpu_faults_.insert(id);
}

void FailureQueue::GiveUp(int64_t id, bool at_once) {
  constexpr int kMostErrors = 3;
  const auto lock = storage_.Lock();
  Release(id);
  if (++errors_[id] >= kMostErrors || at_once) taken_[id] = {};
}

absl::StatusOr<int64_t> FailureQueue::CountBacklog() {
  return storage_.Number("SELECT count(*) FROM queue WHERE NOT familiar");
}

}  // namespace warpsmith::triage
