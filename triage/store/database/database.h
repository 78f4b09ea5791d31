// SQLite by way of SQLiteCpp, whose exceptions become statuses here. Values always travel as bound
// parameters. The error of a damaged file is DataLoss.
#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "support/files.h"

namespace warpsmith::triage {

// Safe to call from many threads.
class Database {
 public:
  using Parameters = std::vector<std::variant<int64_t, std::string>>;
  struct Field {
    int64_t number = 0;
    std::string text;
  };
  using Row = std::vector<Field>;
  using Visitor = std::function<absl::Status(const Row&)>;

  static absl::StatusOr<Database> Open(const Path& file, bool writable);
  // An empty one. Its errors go by `name`.
  static absl::StatusOr<Database> InMemory(const Path& name);

  // Keeps other threads out. Its holder may take it again.
  std::unique_lock<std::recursive_mutex> Lock() { return std::unique_lock(connection_->mutex); }

  // `visit` may run any statement but this one.
  absl::Status ForEach(const std::string& sql, const Visitor& visit,
                       const Parameters& parameters = {});
  absl::StatusOr<std::vector<Row>> Query(const std::string& sql, const Parameters& parameters = {});
  // The first field that it gives, or 0 and no text.
  absl::StatusOr<Field> Value(const std::string& sql, const Parameters& parameters = {});
  // The number in that field.
  absl::StatusOr<int64_t> Number(const std::string& sql, const Parameters& parameters = {});
  absl::Status Execute(const std::string& sql, const Parameters& parameters = {}) {
    return Query(sql, parameters).status();
  }
  // Before a campaign writes. With `on_one_machine`, all who open it share that machine's memory.
  absl::Status ChooseJournal(bool on_one_machine);
  // From now on it works on a copy, and the file stays as it is.
  absl::Status MoveToMemory();
  // All that `work` does is kept, or none of it.
  absl::Status Transaction(const std::function<absl::Status()>& work);

 private:
  struct Connection {
    SQLite::Database sqlite;
    std::map<std::string, SQLite::Statement> prepared = {};  // By SQL. They must go first.
    std::recursive_mutex mutex = {};
  };

  explicit Database(Path file) : file_(std::move(file)) {}

  static absl::StatusOr<Database> Connect(const Path& file, const std::string& uri, int flags);
  absl::Status Catching(const std::function<absl::Status()>& work) const;

  Path file_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace warpsmith::triage
