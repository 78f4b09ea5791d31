// A campaign's evidence. No record is ever changed or deleted.
#pragma once

#include "triage/group/evidence.h"
#include "triage/store/database/storage.h"

namespace warpsmith::triage {

class EvidenceLog {
 public:
  explicit EvidenceLog(Storage& storage) : storage_(storage) {}

  // Within a transaction. It gets the next number.
  absl::Status Append(const Evidence& record);
  // By their numbers.
  absl::StatusOr<std::vector<Evidence>> Read();
  // The reduced cases that were kept of the finding, as .ws text.
  absl::StatusOr<std::vector<std::string>> ReadVariants(const std::string& id);

  // Whether a user's file was filed, when its text had that hash.
  absl::StatusOr<bool> HasSource(const std::string& path, int64_t hash);

 private:
  Storage& storage_;
};

}  // namespace warpsmith::triage
