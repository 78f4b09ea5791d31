#include "triage/store/database.h"

#include <sqlite3.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {

Database::Database(sqlite3* connection, Path file)
    : connection_(connection, sqlite3_close_v2), file_(std::move(file)) {}

absl::StatusOr<Database> Database::Open(const Path& file, bool writable) {
  sqlite3* connection = nullptr;
  // A reader too must be able to roll back what a killed writer left half done. On a file that
  // cannot be written, SQLite falls back to reading.
  const int flags = SQLITE_OPEN_URI | SQLITE_OPEN_READWRITE | (writable ? SQLITE_OPEN_CREATE : 0);
  const Path path = std::filesystem::absolute(file);
  // Reading would have to make a log beside it. With none there, no writer has it open.
  const bool frozen = !writable && access(path.parent_path().c_str(), W_OK) != 0 &&
                      !IsFile(path.string() + "-wal") && !IsFile(path.string() + "-journal");
  const std::string uri =
      Cat("file://", absl::StrReplaceAll(path.string(), {{"%", "%25"}, {"?", "%3f"}, {"#", "%23"}}),
          frozen ? "?immutable=1" : "");
  const int result = sqlite3_open_v2(uri.c_str(), &connection, flags, nullptr);
  Database database(connection, file);
  if (result != SQLITE_OK) return database.LastError();
  sqlite3_busy_timeout(connection, 30'000);
  // On a full disk there is no room for the index of the log, which is then kept in memory.
  std::error_code ignored;
  if (!writable && std::filesystem::space(path.parent_path(), ignored).available < (64 << 10) &&
      !frozen && !IsFile(path.string() + "-shm"))
    RETURN_IF_ERROR(database.Execute("PRAGMA locking_mode = EXCLUSIVE"));
  return database;
}

absl::StatusOr<Database> Database::InMemory(const Path& name) {
  sqlite3* connection = nullptr;
  const int result = sqlite3_open(":memory:", &connection);
  Database database(connection, name);
  if (result != SQLITE_OK) return database.LastError();
  return database;
}

absl::Status Database::LastError() const {
  const int code = sqlite3_errcode(connection_.get());
  const std::string message = Cat(file_.string(), ": ", sqlite3_errmsg(connection_.get()));
  if (code != SQLITE_CORRUPT && code != SQLITE_NOTADB) return absl::UnavailableError(message);
  return absl::DataLossError(message + "; the next command that writes to its folder rebuilds it");
}

absl::StatusOr<std::vector<Database::Row>> Database::Query(
    const std::string& sql, const std::vector<Parameter>& parameters) {
  auto& kept = prepared_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
  sqlite3_stmt* prepared = kept.get();
  if (prepared == nullptr) {
    if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
      return LastError();
    kept.reset(prepared);
  }
  const absl::Cleanup rewind = [prepared] {
    sqlite3_reset(prepared);
    sqlite3_clear_bindings(prepared);
  };
  int position = 0;
  for (const Parameter& parameter : parameters) {
    if (const auto* text = std::get_if<std::string>(&parameter)) {
      sqlite3_bind_text64(prepared, ++position, text->data(), text->size(), nullptr, SQLITE_UTF8);
    } else {
      sqlite3_bind_int64(prepared, ++position, std::get<int64_t>(parameter));
    }
  }
  std::vector<Row> rows;
  int result = SQLITE_ROW;
  while ((result = sqlite3_step(prepared)) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(prepared); ++column) {
      const int64_t number = sqlite3_column_int64(prepared, column);
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(prepared, column));
      row.push_back({number, text == nullptr ? "" : text});
    }
  }
  if (result != SQLITE_DONE) return LastError();
  return rows;
}

absl::Status Database::ChooseJournal(bool on_one_machine) {
  // With a write-ahead log a commit need not wait for the disk, but it is unsafe across machines.
  RETURN_IF_ERROR(
      Execute(on_one_machine ? "PRAGMA journal_mode = WAL" : "PRAGMA journal_mode = TRUNCATE"));
  return Execute("PRAGMA synchronous = NORMAL");
}

absl::Status Database::MoveToMemory() {
  ASSIGN_OR_RETURN(Database copy, InMemory(file_));
  sqlite3_backup* backup =
      sqlite3_backup_init(copy.connection_.get(), "main", connection_.get(), "main");
  if (backup == nullptr) return copy.LastError();
  const int copied = sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK || copied != SQLITE_DONE) return copy.LastError();
  *this = std::move(copy);
  return absl::OkStatus();
}

absl::Status Database::Transaction(const std::function<absl::Status()>& work) {
  RETURN_IF_ERROR(Execute("BEGIN IMMEDIATE"));
  absl::Status status = work();
  if (status.ok()) status = Execute("COMMIT");
  if (!status.ok()) Execute("ROLLBACK").IgnoreError();
  return status;
}

}  // namespace warpsmith
