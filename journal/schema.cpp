#include "journal/schema.h"

#include <array>

#include "journal/storage.h"

namespace nictune {
namespace {

constexpr std::array<std::string_view, 1> kSteps{R"(
  CREATE TABLE records (
    number INTEGER PRIMARY KEY,
    entry  INTEGER NOT NULL,
    body   TEXT NOT NULL,
    hash   TEXT NOT NULL);
  CREATE INDEX records_by_entry ON records (entry);

  CREATE TABLE changes (
    entry    INTEGER NOT NULL,
    position INTEGER NOT NULL,
    port     TEXT NOT NULL,
    device   TEXT NOT NULL,
    layer    TEXT NOT NULL,
    setting  TEXT NOT NULL,
    before   INTEGER NOT NULL,
    after    INTEGER NOT NULL,
    PRIMARY KEY (entry, position)) WITHOUT ROWID;
  CREATE INDEX changes_by_slot ON changes (layer, port, setting, entry);
  CREATE INDEX changes_by_setting ON changes (setting, entry);
  CREATE INDEX changes_by_port ON changes (port, entry, setting);
  CREATE INDEX changes_by_device ON changes (device, entry, setting);

  CREATE TABLE entries (
    id      INTEGER PRIMARY KEY,
    time    INTEGER NOT NULL,
    kind    TEXT NOT NULL,
    login   TEXT NOT NULL,
    claimed TEXT NOT NULL,
    run     TEXT NOT NULL,
    status  TEXT NOT NULL);
  CREATE INDEX entries_by_kind ON entries (kind);
  CREATE INDEX entries_by_run ON entries (run);
  CREATE INDEX entries_by_status ON entries (status);

  CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL);
  INSERT INTO memos VALUES ('identity', '"' || lower(hex(randomblob(16))) || '"');

  CREATE TRIGGER records_stay BEFORE DELETE ON records BEGIN SELECT raise(ABORT, 'the journal only grows'); END;
  CREATE TRIGGER changes_stay BEFORE DELETE ON changes BEGIN SELECT raise(ABORT, 'the journal only grows'); END;
  CREATE TRIGGER records_hold BEFORE UPDATE ON records BEGIN SELECT raise(ABORT, 'the journal only grows'); END;
  CREATE TRIGGER changes_hold BEFORE UPDATE ON changes BEGIN SELECT raise(ABORT, 'the journal only grows'); END;
)"};

}  // namespace

std::span<const std::string_view> schema_steps() { return kSteps; }

void migrate(const Path& path, std::span<const std::string_view> steps) {
  SQLite::Database database(path.string(), SQLite::OPEN_READWRITE, 10'000);
  database.exec("BEGIN IMMEDIATE");
  const std::size_t version = database.execAndGet("PRAGMA user_version").getUInt();
  if (version > steps.size()) {
    throw Error(Exit::refused,
                fmt::format("{} is in format {}, from a newer nictune; this one reads up to {}. The file is untouched",
                            path.string(), version, steps.size()),
                "apt install --only-upgrade nictune");
  }
  if (version == steps.size()) return;
  if (version > 0) {
    // Through SQLite: closing any other descriptor of the file would drop this process's lock on it.
    const std::string copy = fmt::format("{}.v{}", path.string(), version);
    SQLite::Database(path.string()).backup(copy.c_str(), SQLite::Database::Save);
    std::filesystem::permissions(copy, std::filesystem::status(path).permissions());
  }
  for (const std::string_view step : steps.subspan(version)) database.exec(std::string(step));
  database.exec(fmt::format("PRAGMA user_version = {}; COMMIT", steps.size()));
}

}  // namespace nictune
