// SQLite by way of SQLiteCpp, whose exceptions become statuses here. Values always travel as bound
// parameters. The error of a damaged file is DataLoss.
#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "support/files.h"

namespace warpsmith::triage {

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

  // `visit` may run any statement but this one.
  absl::Status ForEach(const std::string& sql, const Parameters& parameters, const Visitor& visit);
  absl::StatusOr<std::vector<Row>> Query(const std::string& sql, const Parameters& parameters = {});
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
  };

  explicit Database(Path file) : file_(std::move(file)) {}

  static absl::StatusOr<Database> Connect(const Path& file, const std::string& uri, int flags);
  absl::Status Catching(const std::function<absl::Status()>& work) const;

  Path file_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace warpsmith::triage
