// The failures that wait in a store, and what becomes of them.

#include "absl/strings/str_join.h"
#include "ir/status_macros.h"
#include "ir/ws_format.h"
#include "triage/store.h"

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
  return database_.Execute("INSERT INTO queued_cases VALUES (last_insert_rowid(), ?)",
                           {PrintCase(failure.test)});
}

absl::Status Store::Dequeue(int64_t id) {
  taken_.erase(id);
  RETURN_IF_ERROR(database_.Execute("DELETE FROM queue WHERE id = ?", {id}));
  return database_.Execute("DELETE FROM queued_cases WHERE id = ?", {id});
}

absl::StatusOr<std::optional<QueuedFailure>> Store::TakeFailure(const Appetite& appetite) {
  const std::lock_guard lock(mutex_);
  // Attribution is quick, so it goes first. Then verdicts with few findings, so that a common one
  // cannot starve the rest. Short programs reduce fastest.
  ASSIGN_OR_RETURN(
      const auto rows,
      database_.Query(
          "SELECT id, verdict, toolchain, tried, familiar, audit_of FROM queue LEFT JOIN"
          " (SELECT verdict, count(*) AS known FROM findings GROUP BY verdict)"
          " USING (verdict) WHERE NOT tried OR (? AND familiar <= ?"
          " AND (? OR verdict != 'runtime fault'))"
          " ORDER BY tried, familiar, known, length(form) LIMIT ?",
          {appetite.reductions ? 1 : 0, appetite.familiar ? 1 : 0, appetite.gpu_faults ? 1 : 0,
           std::ssize(taken_) + 1}));
  for (const Database::Row& row : rows) {
    if (!taken_.insert(row[0].number).second) continue;
    ASSIGN_OR_RETURN(const auto text,
                     database_.Query("SELECT ws FROM queued_cases WHERE id = ?", {row[0].number}));
    ASSIGN_OR_RETURN(Case test, ParseCase(text.empty() ? "" : text[0][0].text));
    return QueuedFailure{row[0].number,      row[1].text,        std::move(test), row[2].text,
                         row[3].number != 0, row[4].number != 0, row[5].text};
  }
  return std::nullopt;
}

absl::Status Store::PutBack(const QueuedFailure& queued) {
  return Transaction([&] {
    taken_.erase(queued.id);
    ASSIGN_OR_RETURN(const auto familiar, database_.Query("SELECT sum(familiar) FROM queue"));
    if (queued.familiar && familiar[0][0].number >= kMostFamiliar) {
      RETURN_IF_ERROR(Dequeue(queued.id));
      return Add({{"failures_not_kept", 1}});
    }
    return database_.Execute("UPDATE queue SET tried = 1, familiar = ? WHERE id = ?",
                             {queued.familiar ? 1 : 0, queued.id});
  });
}

absl::Status Store::RecordAttributed(const QueuedFailure& queued, const Cause& cause) {
  return Transaction([&] {
    ASSIGN_OR_RETURN(const auto stored,
                     database_.Query("SELECT 1 FROM causes WHERE id = ?", {cause.id}));
    if (stored.empty()) RETURN_IF_ERROR(PutCause(cause));
    RETURN_IF_ERROR(AddHits(cause.id, 1));
    RETURN_IF_ERROR(Add({{"failures_attributed", 1}}));
    if (queued.audit_of.empty()) return Dequeue(queued.id);
    taken_.erase(queued.id);
    return database_.Execute("UPDATE queue SET tried = 1, familiar = 0, audit_of = ? WHERE id = ?",
                             {queued.audit_of, queued.id});
  });
}

absl::Status Store::RecordReduced(const QueuedFailure& queued, const Filing& filing) {
  const std::string& id = filing.cause.id;
  RETURN_IF_ERROR(Transaction([&] {
    RETURN_IF_ERROR(PutCause(filing.cause));
    if (filing.example) RETURN_IF_ERROR(PutFinding(*filing.example));
    ASSIGN_OR_RETURN(const auto folder,
                     database_.Query("SELECT folder FROM findings WHERE id = ?", {id}));
    if (filing.from_cpp && !folder.empty()) {
      RETURN_IF_ERROR(WriteCppCase(folder_ / folder[0][0].text, *filing.from_cpp));
      RETURN_IF_ERROR(database_.Execute("UPDATE findings SET from_cpp = 1 WHERE id = ?", {id}));
    }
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
  }));
  // An entry that was flaky has moved to the findings.
  std::error_code ignored;
  if (filing.example && filing.example->finding.is_finding)
    std::filesystem::remove_all(folder_ / "flaky" / id, ignored);
  return absl::OkStatus();
}

}  // namespace warpsmith
