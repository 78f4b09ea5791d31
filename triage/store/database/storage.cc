#include "triage/store/database/storage.h"

#include "support/status_macros.h"
#include "triage/store/finding_folder.h"

namespace warpsmith::triage {

absl::Status Storage::Transaction(const std::function<absl::Status()>& work) {
  const auto lock = Lock();
  if (std::exchange(in_transaction_, true)) return work();
  const absl::Status status = Database::Transaction([&] {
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

}  // namespace warpsmith::triage
