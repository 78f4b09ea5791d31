#include "triage/store/database/database.h"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/Transaction.h>
#include <sqlite3.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {

absl::Status Database::Catching(const std::function<absl::Status()>& work) const {
  try {
    return work();
  } catch (const SQLite::Exception& error) {
    const std::string message = Cat(file_.string(), ": ", error.what());
    if (error.getErrorCode() != SQLITE_CORRUPT && error.getErrorCode() != SQLITE_NOTADB)
      return absl::UnavailableError(message);
    return absl::DataLossError(message +
                               "; the next command that writes to its folder rebuilds it");
  }
}

absl::StatusOr<Database> Database::Connect(const Path& file, const std::string& uri, int flags) {
  constexpr int kMillisecondsToWait = 30'000;
  Database database(file);
  RETURN_IF_ERROR(database.Catching([&] {
    database.connection_ = std::make_unique<Connection>(SQLite::Database(
        uri, SQLITE_OPEN_URI | SQLITE_OPEN_READWRITE | flags, kMillisecondsToWait));
    return absl::OkStatus();
  }));
  return database;
}

absl::StatusOr<Database> Database::Open(const Path& file, bool writable) {
  const Path path = std::filesystem::absolute(file);
  // Reading would have to make a log beside it. With none there, no writer has it open.
  const bool frozen = !writable && access(path.parent_path().c_str(), W_OK) != 0 &&
                      !IsFile(path.string() + "-wal") && !IsFile(path.string() + "-journal");
  const std::string uri =
      Cat("file://", absl::StrReplaceAll(path.string(), {{"%", "%25"}, {"?", "%3f"}, {"#", "%23"}}),
          frozen ? "?immutable=1" : "");
  // A reader too must be able to roll back what a killed writer left half done. On a file that
  // cannot be written, SQLite falls back to reading.
  ASSIGN_OR_RETURN(Database database, Connect(file, uri, writable ? SQLITE_OPEN_CREATE : 0));
  // On a full disk there is no room for the index of the log, which is then kept in memory.
  std::error_code ignored;
  if (!writable && std::filesystem::space(path.parent_path(), ignored).available < (64 << 10) &&
      !frozen && !IsFile(path.string() + "-shm"))
    RETURN_IF_ERROR(database.Execute("PRAGMA locking_mode = EXCLUSIVE"));
  return database;
}

absl::StatusOr<Database> Database::InMemory(const Path& name) {
  return Connect(name, ":memory:", SQLITE_OPEN_CREATE);
}

absl::Status Database::ForEach(const std::string& sql, const Visitor& visit,
                               const Parameters& parameters) {
  const auto lock = Lock();
  return Catching([&] {
    SQLite::Statement& statement =
        connection_->prepared.try_emplace(sql, connection_->sqlite, sql).first->second;
    const absl::Cleanup rewind = [&] { statement.tryReset(); };
    int position = 0;
    for (const auto& parameter : parameters)
      std::visit([&](const auto& value) { statement.bind(++position, value); }, parameter);
    for (Row row; statement.executeStep(); row.clear()) {
      for (int i = 0; i < statement.getColumnCount(); ++i) {
        const SQLite::Column column = statement.getColumn(i);
        row.push_back({column.getInt64(), column.getText()});
      }
      RETURN_IF_ERROR(visit(row));
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<Database::Row>> Database::Query(const std::string& sql,
                                                           const Parameters& parameters) {
  std::vector<Row> rows;
  const auto keep = [&](const Row& row) {
    rows.push_back(row);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ForEach(sql, keep, parameters));
  return rows;
}

absl::StatusOr<Database::Field> Database::Value(const std::string& sql,
                                                const Parameters& parameters) {
  ASSIGN_OR_RETURN(const auto rows, Query(sql, parameters));
  return rows.empty() ? Field{} : rows[0][0];
}

absl::StatusOr<int64_t> Database::Number(const std::string& sql, const Parameters& parameters) {
  ASSIGN_OR_RETURN(const Field field, Value(sql, parameters));
  return field.number;
}

absl::Status Database::ChooseJournal(bool on_one_machine) {
  // With a write-ahead log a commit need not wait for the disk, but it is unsafe across machines.
  RETURN_IF_ERROR(
      Execute(on_one_machine ? "PRAGMA journal_mode = WAL" : "PRAGMA journal_mode = TRUNCATE"));
  return Execute("PRAGMA synchronous = NORMAL");
}

absl::Status Database::MoveToMemory() {
  ASSIGN_OR_RETURN(Database copy, InMemory(file_));
  RETURN_IF_ERROR(Catching([&] {
    const int result = SQLite::Backup(copy.connection_->sqlite, connection_->sqlite).executeStep();
    return result == SQLITE_DONE ? absl::OkStatus()
                                 : absl::UnavailableError(file_.string() + ": database is locked");
  }));
  *this = std::move(copy);
  return absl::OkStatus();
}

absl::Status Database::Transaction(const std::function<absl::Status()>& work) {
  const auto lock = Lock();
  return Catching([&] {
    SQLite::Transaction transaction(connection_->sqlite, SQLite::TransactionBehavior::IMMEDIATE);
    RETURN_IF_ERROR(work());
    transaction.commit();
    return absl::OkStatus();
  });
}

}  // namespace warpsmith::triage
