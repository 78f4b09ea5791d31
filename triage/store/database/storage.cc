#include "triage/store/database/storage.h"

#include "support/status_macros.h"
#include "triage/store/finding_folder.h"

namespace warpsmith::triage {

absl::Status Storage::ForEach(const std::string& sql, const Database::Visitor& visit) {
  const auto lock = Lock();
  return database_.ForEach(sql, {}, visit);
}

absl::StatusOr<std::vector<Database::Row>> Storage::Query(const std::string& sql,
                                                          const Database::Parameters& parameters) {
  const auto lock = Lock();
  return database_.Query(sql, parameters);
}

absl::StatusOr<Database::Field> Storage::Value(const std::string& sql,
                                               const Database::Parameters& parameters) {
  ASSIGN_OR_RETURN(const auto rows, Query(sql, parameters));
  return rows.empty() ? Database::Field{} : rows[0][0];
}

absl::Status Storage::Transaction(const std::function<absl::Status()>& work) {
  const auto lock = Lock();
  if (std::exchange(in_transaction_, true)) return work();
  const absl::Status status = database_.Transaction([&] {
    RETURN_IF_ERROR(work());
    return SaveChanges();
  });
  in_transaction_ = false;
  for (const std::string& folder : std::exchange(retired_, {})) {
    if (status.ok()) RemoveIfUntouched(folder_ / folder);
  }
  return status;
}

absl::Status Storage::SaveChanges() {
  for (const int64_t page : std::exchange(changed_pages_, {}))
    RETURN_IF_ERROR(Save(Backup::OfEvidence(folder_, page)));
  for (const std::string& id : std::exchange(changed_findings_, {})) {
    ASSIGN_OR_RETURN(const auto folder, Value("SELECT folder FROM findings WHERE id = ?", {id}));
    retired_.erase(folder.text);
    std::error_code ignored;
    if (!folder.text.empty() && std::filesystem::is_directory(folder_ / folder.text, ignored))
      RETURN_IF_ERROR(Save(Backup::OfFinding(folder_ / folder.text, id)));
  }
  return absl::OkStatus();
}

absl::Status Storage::Save(const Backup& backup) {
  const auto lock = Lock();
  return writes_ ? backup.Save(database_) : absl::OkStatus();
}

absl::Status Storage::Restore(const Backup& backup) {
  const auto lock = Lock();
  return backup.Restore(database_);
}

}  // namespace warpsmith::triage
