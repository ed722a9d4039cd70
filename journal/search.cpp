// Finding the entries that match a filter. The indexes take turns to skip to their next match, so a rare knob or
// device is found as quickly as a common one. Only a user or a time is searched for entry by entry.
#include <limits>

#include "journal/storage.h"

namespace nictune {
namespace {

constexpr EntryId kAboveEveryEntry = std::numeric_limits<EntryId>::max();

constexpr int kRowsOfARareSetting = 1000;

struct Condition {
  std::string sql;
  Strings parameters;

  void add(const std::string& more, const Strings& values = {}) {
    sql += " AND " + more;
    extend(parameters, values);
  }
};

// The entries that one index offers, from the newest down.
class Matches {
 public:
  Matches(SQLite::Database& database, const std::string& table, const std::string& id, const Condition& where)
      : query_(std::make_unique<SQLite::Statement>(
            database,
            fmt::format("SELECT {1} FROM {0} WHERE {1} <= ?{2} ORDER BY {1} DESC LIMIT 1", table, id, where.sql))) {
    int index = 1;
    for (const std::string& parameter : where.parameters) query_->bind(++index, parameter);
  }

  // Zero if there is none. The ceiling must never rise.
  EntryId newest_up_to(EntryId ceiling) {
    if (found_ <= ceiling) return found_;
    query_->bind(1, ceiling);
    found_ = query_->executeStep() ? query_->getColumn(0).getInt64() : 0;
    query_->reset();
    return found_;
  }

 private:
  std::unique_ptr<SQLite::Statement> query_;
  EntryId found_ = kAboveEveryEntry;
};

Matches matching_entries(SQLite::Database& database, const Filter& filter) {
  Condition where;
  if (!filter.run.empty()) where.add("run = ?", {filter.run});
  if (!filter.kinds.empty()) where.add(fmt::format("kind IN ({})", sql_list(filter.kinds)));
  if (!filter.statuses.empty()) where.add(fmt::format("status IN ({})", sql_list(filter.statuses)));
  if (filter.hidden_kind) where.add("kind != ?", {name_of(*filter.hidden_kind)});
  if (!filter.user.empty()) where.add("? COLLATE NOCASE IN (login, claimed)", {filter.user});
  if (filter.since) where.add(fmt::format("time >= {}", filter.since->unix_seconds));
  if (filter.until) where.add(fmt::format("time <= {}", filter.until->unix_seconds));
  if (filter.after != 0) where.add(fmt::format("id > {}", filter.after));
  const std::string index = !filter.run.empty()        ? "INDEXED BY entries_by_run"
                            : !filter.kinds.empty()    ? "INDEXED BY entries_by_kind"
                            : !filter.statuses.empty() ? "INDEXED BY entries_by_status"
                                                       : "";
  return {database, "entries " + index, "id", where};
}

bool is_rare(SQLite::Database& database, Setting setting) {
  SQLite::Statement beyond(database,
                           "SELECT 1 FROM changes INDEXED BY changes_by_setting WHERE setting = ? LIMIT 1 OFFSET ?");
  SQLite::bind(beyond, setting->name, kRowsOfARareSetting);
  return !beyond.executeStep();
}

// An entry has to be in one of them, unless there are none.
std::vector<Matches> matching_changes(SQLite::Database& database, const Filter& filter) {
  Condition of_setting;
  if (filter.setting) of_setting.add("setting = ?", {(*filter.setting)->name});
  const bool goes_by_setting = filter.setting && is_rare(database, *filter.setting);
  std::vector<Matches> alternatives;
  for (const std::string& name : filter.devices) {
    for (const std::string column : {"port", "device"}) {
      Condition where = of_setting;
      where.add(column + " = ?", {name});
      alternatives.emplace_back(database, "changes INDEXED BY changes_by_" + (goes_by_setting ? "setting" : column),
                                "entry", where);
    }
  }
  if (filter.setting && alternatives.empty()) {
    alternatives.emplace_back(database, "changes INDEXED BY changes_by_setting", "entry", of_setting);
  }
  return alternatives;
}

}  // namespace

std::vector<EntryId> Journal::find_ids(const Filter& filter) const {
  return guarded([&] {
    const ReadView view(*database_);
    Matches entries = matching_entries(*database_, filter);
    std::vector<Matches> changes = matching_changes(*database_, filter);
    std::vector<EntryId> ids;
    EntryId ceiling = (filter.before == 0 ? kAboveEveryEntry : filter.before) - 1;
    while (ceiling > 0 && (filter.limit == 0 || ids.size() < filter.limit)) {
      const EntryId id = entries.newest_up_to(ceiling);
      ceiling = changes.empty() ? id : 0;
      for (Matches& alternative : changes) ceiling = std::max(ceiling, alternative.newest_up_to(id));
      if (ceiling == id && id > 0) ids.push_back(ceiling--);
    }
    return ids;
  });
}

}  // namespace nictune
