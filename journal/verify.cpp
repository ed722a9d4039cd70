// Checking the hash chain, and the tables that are derived from it.
#include "journal/storage.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr std::size_t kMostFaults = 20;
constexpr std::int64_t kRecentRecords = 16;
constexpr std::int64_t kPagesCheckedInFull = 256;
// The check lets go of the file after so many records, or it would keep a rollback waiting.
constexpr std::int64_t kRecordsAtOnce = 200;

class ChainCheck {
 public:
  explicit ChainCheck(SQLite::Database& database)
      : database_(database),
        changes_(database,
                 "SELECT port, device, layer, setting, before, after FROM changes WHERE entry = ? ORDER BY position"),
        index_(database, R"(SELECT time, kind, login, claimed, run, status,
                              (SELECT body FROM records WHERE entry = id ORDER BY number DESC LIMIT 1)
                            FROM entries WHERE id = ?)") {}

  // Takes the hash of record `start` on trust; from 0, nothing.
  Verification run(std::int64_t start) {
    SQLite::Statement record(database_, "SELECT number, entry, body, hash FROM records WHERE number >= ? LIMIT ?");
    for (std::int64_t next = start, read = kRecordsAtOnce; read == kRecordsAtOnce; record.reset()) {
      SQLite::bind(record, next, kRecordsAtOnce);
      for (read = 0; record.executeStep(); ++read) {
        next = record.getColumn(0).getInt64() + 1;
        const std::string hash = record.getColumn(3).getString();
        if (start == 0 || result_.records > 0) check(record.getColumn(1).getInt64(), record.getColumn(2), hash);
        result_.last_hash = hash;
        ++result_.records;
      }
    }
    return result_;
  }

 private:
  void fault(EntryId entry, const std::string& what) {
    if (result_.faults.size() < kMostFaults) result_.faults.push_back(fmt::format("entry {}: {}", entry, what));
  }

  void check(EntryId entry, const std::string& body, const std::string& hash) {
    if (record_hash(result_.last_hash, entry, body) != hash) {
      fault(entry, "a record was altered, or the one before it was removed");
    } else if (!body.starts_with("{\"snapshot\"") && !body.starts_with("{\"outcome\"")) {
      check_derived_rows(entry, Json::parse(body));
    }
  }

  void check_derived_rows(EntryId id, const Json& body) {
    std::string lines;
    for (changes_.bind(1, id); changes_.executeStep();) {
      lines += change_line(changes_.getColumn(0), changes_.getColumn(1), changes_.getColumn(2), changes_.getColumn(3),
                           changes_.getColumn(4).getInt64(), changes_.getColumn(5).getInt64());
    }
    changes_.reset();
    if (body.at("changes_sha256") != sha256(lines)) fault(id, "its changes were altered");
    index_.bind(1, id);
    if (!index_.executeStep() || !index_row_matches(body)) fault(id, "its row in the entries table was altered");
    index_.reset();
  }

  bool index_row_matches(const Json& body) {
    const Json last = Json::parse(index_.getColumn(6).getText(), nullptr, false);
    const Json& status = last.contains("outcome") ? last.at("outcome").at("status") : body.at("status");
    const Actor author = author_of(body.at("kind"), body.at("actor"));
    const Strings wanted{std::to_string(body.at("time").get<Time>().unix_seconds),
                         body.at("kind"),
                         author.login,
                         author.claimed,
                         body.at("run"),
                         status};
    int column = 0;
    return std::ranges::all_of(wanted,
                               [&](const std::string& text) { return index_.getColumn(column++).getString() == text; });
  }

  SQLite::Database& database_;
  SQLite::Statement changes_;
  SQLite::Statement index_;
  Verification result_;
};

std::optional<std::string> structural_fault(SQLite::Database& database) {
  std::string answer = database.execAndGet("PRAGMA quick_check(1)");
  return answer == "ok" ? std::nullopt : std::optional(answer);
}

}  // namespace

Verification Journal::verify() const {
  return guarded([&] {
    Verification result = ChainCheck(*database_).run(0);
    SQLite::Statement stray(*database_, R"(SELECT id FROM (SELECT id FROM entries UNION SELECT entry FROM changes)
                                           WHERE id NOT IN (SELECT entry FROM records WHERE number > 0) LIMIT 5)");
    while (stray.executeStep()) {
      result.faults.push_back(fmt::format("entry {}: it has no record", stray.getColumn(0).getInt64()));
    }
    if (const auto fault = structural_fault(*database_)) result.faults.push_back("SQLite: " + *fault);
    return result;
  });
}

void Journal::require_sound() const {
  guarded([&] {
    if (database_->execAndGet("PRAGMA page_count").getInt64() <= kPagesCheckedInFull) {
      if (const auto fault = structural_fault(*database_)) throw damaged_journal(path_, *fault);
    }
    const std::int64_t last = database_->execAndGet("SELECT coalesce(max(number), 0) FROM records").getInt64();
    const Strings faults = ChainCheck(*database_).run(std::max<std::int64_t>(0, last - kRecentRecords)).faults;
    if (!faults.empty()) throw damaged_journal(path_, faults.front());
  });
}

}  // namespace nictune
