// A campaign's folder and its database, which change together. The parts of a Store share one.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "triage/store/database/backup.h"

namespace warpsmith::triage {

// Safe to call from many threads.
class Storage {
 public:
  // Unless it `writes`, nothing is backed up.
  Storage(Path folder, Database database, bool writes)
      : folder_(std::move(folder)), database_(std::move(database)), writes_(writes) {}

  const Path& folder() const { return folder_; }
  // Keeps other threads out. Its holder may take it again.
  std::unique_lock<std::recursive_mutex> Lock() { return std::unique_lock(mutex_); }

  absl::Status ForEach(const std::string& sql, const Database::Visitor& visit);
  absl::StatusOr<std::vector<Database::Row>> Query(const std::string& sql,
                                                   const Database::Parameters& parameters = {});
  // The first field that it gives, or 0 and no text.
  absl::StatusOr<Database::Field> Value(const std::string& sql,
                                        const Database::Parameters& parameters = {});
  absl::Status Execute(const std::string& sql, const Database::Parameters& parameters = {}) {
    return Query(sql, parameters).status();
  }
  // One within another is a part of that.
  absl::Status Transaction(const std::function<absl::Status()>& work);

  absl::Status Save(const Backup& backup);
  absl::Status Restore(const Backup& backup);

  // These are for use within a transaction. The backups are written once, just before it commits.
  void BackUpFinding(const std::string& id) { changed_findings_.insert(id); }
  void BackUpEvidence(int64_t page) { changed_pages_.insert(page); }
  // Once it has committed, the folder goes if it is untouched and no finding's by then.
  void Retire(const std::string& folder) { retired_.insert(folder); }

 private:
  absl::Status SaveChanges();

  Path folder_;
  std::recursive_mutex mutex_;
  Database database_;
  bool writes_;
  bool in_transaction_ = false;
  std::set<std::string> changed_findings_;
  std::set<int64_t> changed_pages_;
  std::set<std::string> retired_;
};

}  // namespace warpsmith::triage
