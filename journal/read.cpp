// Reading entries and changes. No query here takes longer as the journal grows.
#include "journal/storage.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

Change change_in(SQLite::Statement& row, Layer layer) {
  return {{row.getColumn(0).getString()},
          layer,
          Setting::named(row.getColumn(1).getText()),
          row.getColumn(2).getInt64(),
          row.getColumn(3).getInt64()};
}

}  // namespace

Json Journal::memo(const std::string& name) const {
  return guarded([&] {
    SQLite::Statement query(*database_, "SELECT value FROM memos WHERE name = ?");
    query.bind(1, name);
    return query.executeStep() ? Json::parse(query.getColumn(0).getText()) : Json();
  });
}

Entries Journal::find(const Filter& filter) const {
  return mapped(find_ids(filter), [&](EntryId id) {
    auto entry = get(id);
    if (!entry) throw damaged_journal(path_, fmt::format("entry {} has no record", id));
    return std::move(*entry);
  });
}

std::optional<Entry> Journal::newest(Filter filter) const {
  filter.limit = 1;
  Entries found = find(filter);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::optional<Entry> Journal::get(EntryId id, Detail detail) const {
  return guarded([&]() -> std::optional<Entry> {
    SQLite::Statement head(*database_, R"(SELECT json_remove(body, '$.ports'), json_extract(body, '$.ports'), hash
                                          FROM records WHERE entry = ? ORDER BY number)");
    head.bind(1, id);
    if (!head.executeStep()) return std::nullopt;
    Entry entry = Json::parse(head.getColumn(0).getString());
    entry.id = id;
    entry.ports = parse_ports(head.getColumn(1).getString());
    entry.hash = head.getColumn(2).getString();
    if (detail != Detail::brief) entry.changes = changes_of(id);

    SQLite::Statement later(*database_,
                            "SELECT body, hash FROM records WHERE entry = ? ORDER BY number LIMIT -1 OFFSET 1");
    for (later.bind(1, id); later.executeStep(); entry.hash = later.getColumn(1).getString()) {
      const std::string_view body = later.getColumn(0).getText();
      if (!body.starts_with("{\"snapshot\"")) {
        entry.status = entry.outcomes.emplace_back(Json::parse(body).at("outcome").get<Outcome>()).status;
      } else if (detail == Detail::whole) {
        entry.snapshot = Json::parse(body).at("snapshot").get<State>();
      }
    }
    return entry;
  });
}

// They are most of an entry's text, and nearly always those of the last entry read.
const Ports& Journal::parse_ports(const std::string& text) const {
  if (text != last_ports_.first) last_ports_ = {text, Json::parse(text).get<Ports>()};
  return last_ports_.second;
}

Changes Journal::changes_of(EntryId id) const {
  SQLite::Statement row(*database_,
                        "SELECT port, setting, before, after, layer FROM changes WHERE entry = ? ORDER BY position");
  row.bind(1, id);
  Changes changes;
  while (row.executeStep()) changes.push_back(change_in(row, Json(row.getColumn(4).getText()).get<Layer>()));
  return changes;
}

// Steps from slot to slot through the index, so that a slot's older changes are never read.
std::vector<LastChange> Journal::last_changes(Layer layer, const std::vector<Status>& ignored) const {
  return guarded([&] {
    const ReadView view(*database_);
    SQLite::Statement row(*database_, fmt::format(R"(
        SELECT port, setting, before, after, entry FROM changes INDEXED BY changes_by_slot
        WHERE layer = ?1 AND (port, setting, entry) < (?2, ?3, 0)
          AND (SELECT status FROM entries WHERE id = entry) NOT IN ({})
        ORDER BY port DESC, setting DESC, entry DESC LIMIT 1)",
                                                  sql_list(ignored)));
    std::vector<LastChange> found;
    SQLite::bind(row, name_of(layer), "~", "");
    while (row.executeStep()) {
      const Change change = change_in(row, layer);
      found.push_back({change, row.getColumn(4).getInt64()});
      row.reset();
      SQLite::bind(row, name_of(layer), change.port.text(), change.setting->name);
    }
    return found;
  });
}

const Entry& BriefEntries::operator[](EntryId id) {
  if (!entries_.contains(id)) entries_[id] = journal_.get_brief(id).value_or(Entry());
  return entries_[id];
}

}  // namespace nictune
