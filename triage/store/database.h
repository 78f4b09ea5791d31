// A thin layer over SQLite. Values always travel as bound parameters. The error of a damaged
// file is DataLoss.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "support/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace warpsmith {

class Database {
 public:
  using Parameter = std::variant<int64_t, std::string>;
  struct Field {
    int64_t number = 0;
    std::string text;
  };
  using Row = std::vector<Field>;

  static absl::StatusOr<Database> Open(const Path& file, bool writable);
  // An empty one. Its errors go by `name`.
  static absl::StatusOr<Database> InMemory(const Path& name);

  absl::StatusOr<std::vector<Row>> Query(const std::string& sql,
                                         const std::vector<Parameter>& parameters = {});
  absl::Status Execute(const std::string& sql, const std::vector<Parameter>& parameters = {}) {
    return Query(sql, parameters).status();
  }
  // Before a campaign writes. With `on_one_machine`, all who open it share that machine's memory.
  absl::Status ChooseJournal(bool on_one_machine);
  // From now on it works on a copy, and the file stays as it is.
  absl::Status MoveToMemory();
  // All that `work` does is kept, or none of it.
  absl::Status Transaction(const std::function<absl::Status()>& work);

 private:
  Database(sqlite3* connection, Path file);

  absl::Status LastError() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  Path file_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>>
      prepared_;  // By SQL.
};

}  // namespace warpsmith
