// A campaign's folder and its database, which change together. The parts of a Store share one.
#pragma once

#include <set>
#include <string>

#include "triage/store/database/backup.h"

namespace warpsmith::triage {

// Safe to call from many threads.
class Storage : private Database {
 public:
  // Unless it `writes`, nothing is backed up.
  Storage(Path folder, Database database, bool writes)
      : Database(std::move(database)), folder_(std::move(folder)), writes_(writes) {}

  const Path& folder() const { return folder_; }
  using Database::Execute, Database::ForEach, Database::Lock, Database::Number, Database::Query,
      Database::Value;
  // One within another is a part of that.
  absl::Status Transaction(const std::function<absl::Status()>& work);

  absl::Status Save(const Backup& backup) {
    return writes_ ? backup.Save(*this) : absl::OkStatus();
  }
  absl::Status Restore(const Backup& backup) { return backup.Restore(*this); }

  // These are for use within a transaction. The backups are written once, just before it commits.
  void BackUpFinding(const std::string& id) { changed_findings_.insert(id); }
  void BackUpEvidence(int64_t page) { changed_pages_.insert(page); }
  // Once it has committed, the folder goes if it is untouched and no finding's by then.
  void Retire(const std::string& folder) { retired_.insert(folder); }

 private:
  absl::Status SaveChanges();

  Path folder_;
  bool writes_;
  bool in_transaction_ = false;
  std::set<std::string> changed_findings_;
  std::set<int64_t> changed_pages_;
  std::set<std::string> retired_;
};

}  // namespace warpsmith::triage
