#include "triage/store/evidence_log.h"

#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {

absl::Status EvidenceLog::Append(const Evidence& record) {
  ASSIGN_OR_RETURN(
      const int64_t number,
      storage_.Number(
          "INSERT INTO evidence VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
          {record.id, record.cause ? PrintCause(*record.cause) : "", record.hits, record.audit_of,
           record.former_id, record.milliseconds.value_or(-1), record.reduced, record.copy_of,
           record.source, record.source_hash}));
  storage_.BackUpEvidence(number / kRecordsInPage);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Evidence>> EvidenceLog::Read() {
  std::vector<Evidence> records;
  // Most failures of a bug reduce to one of a few causes.
  std::map<std::string, std::shared_ptr<const Cause>> causes = {{"", nullptr}};
  RETURN_IF_ERROR(storage_.ForEach("SELECT * FROM evidence ORDER BY number", [&](const auto& row) {
    const auto [cause, is_new] = causes.try_emplace(row[2].text);
    if (is_new) {
      absl::StatusOr<Cause> parsed = ParseCause(row[2].text);
      RETURN_IF_ERROR(WithContext(parsed.status(), storage_.folder().string()));
      cause->second = std::make_shared<const Cause>(*std::move(parsed));
    }
    records.push_back({row[0].number, row[1].text, cause->second, row[3].number, row[4].text,
                       row[5].text, row[6].number < 0 ? std::nullopt : std::optional(row[6].number),
                       row[7].text, row[8].number, row[9].text, row[10].number});
    return absl::OkStatus();
  }));
  return records;
}

absl::StatusOr<std::vector<std::string>> EvidenceLog::ReadVariants(const std::string& id) {
  ASSIGN_OR_RETURN(
      const auto rows,
      storage_.Query("SELECT ws FROM evidence WHERE ws != '' AND id IN (SELECT ?1 UNION"
                     " SELECT id FROM former_ids WHERE now = ?1) ORDER BY number",
                     {id}));
  std::vector<std::string> variants;
  variants.reserve(rows.size());
  for (const Database::Row& row : rows) variants.push_back(row[0].text);
  return variants;
}

absl::StatusOr<bool> EvidenceLog::HasSource(const std::string& path, int64_t hash) {
  ASSIGN_OR_RETURN(
      const auto rows,
      storage_.Query("SELECT 1 FROM evidence WHERE source != '' AND source = ? AND source_hash = ?",
                     {path, hash}));
  return !rows.empty();
}

}  // namespace warpsmith::triage
