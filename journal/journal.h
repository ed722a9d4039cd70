// The record of everything that happened to a node, or to a head's fleet. It only grows.
#pragma once

#include <functional>
#include <memory>

#include "journal/entry.h"
#include "knobs/base/files.h"

namespace SQLite {
class Database;
}

namespace nictune {

// Empty members match everything.
struct Filter {
  std::vector<Kind> kinds;
  std::vector<Status> statuses;
  std::string run;
  std::string user;
  std::optional<Setting> setting;
  Strings devices;  // port identities, or names as they were at the time
  std::optional<Time> since;
  std::optional<Time> until;
  EntryId after = 0;
  EntryId before = 0;
  std::size_t limit = 0;
  std::optional<Kind> hidden_kind;
};

// An entry's changes and snapshot are most of the cost of reading it.
enum class Detail { brief, with_changes, whole };

// The newest change of one slot.
struct LastChange {
  Change change;
  EntryId entry = 0;
};

struct Verification {
  std::int64_t records = 0;
  std::string last_hash;
  Strings faults;

  NICTUNE_JSON(Verification, records, last_hash, faults)
};

// Every method throws Error, with the cause and the remedy, if the file is damaged, newer, busy or cannot grow.
// Must not be open across a fork.
class Journal {
 public:
  // Creates the file if there is none. `log_name` is the tag of its lines in syslog; if empty, none is sent.
  Journal(Path path, std::string log_name);
  Journal(Journal&&) noexcept;
  ~Journal();

  // Tells this journal from one that replaced it.
  std::string identity() const;
  bool is_on_ram_disk() const;
  // Looks for damage, in a time that does not grow with the journal.
  void require_sound() const;

  // All that `writes` appends becomes durable together, or none of it does. Calls may nest.
  void atomically(const std::function<void()>& writes);
  void append(Entry& entry);
  void conclude(Entry& entry, Outcome outcome);

  // Working notes, outside the chain. Null if there is none.
  Json memo(const std::string& name) const;
  void set_memo(const std::string& name, const Json& value);

  // Newest first.
  std::vector<EntryId> find_ids(const Filter& filter) const;
  Entries find(const Filter& filter) const;
  std::optional<Entry> newest(Filter filter) const;
  std::optional<Entry> get(EntryId id, Detail detail = Detail::whole) const;
  std::optional<Entry> get_brief(EntryId id) const { return get(id, Detail::brief); }
  // Leaves out entries with one of the `ignored` statuses.
  std::vector<LastChange> last_changes(Layer layer, const std::vector<Status>& ignored) const;

  Verification verify() const;

 private:
  template <class Action>
  auto guarded(const Action& action) const;
  std::string add_record(EntryId entry, const Json& body);
  const Ports& parse_ports(const std::string& text) const;
  Changes changes_of(EntryId id) const;

  Path path_;
  std::string log_name_;
  std::unique_ptr<SQLite::Database> database_;
  bool in_transaction_ = false;
  Strings unsent_lines_;
  mutable std::pair<std::string, Ports> last_ports_{"[]", {}};
};

// Reads each brief entry once, since many slots have their last change in the same one.
class BriefEntries {
 public:
  explicit BriefEntries(const Journal& journal) : journal_(journal) {}
  const Entry& operator[](EntryId id);

 private:
  const Journal& journal_;
  std::map<EntryId, Entry> entries_;
};

}  // namespace nictune
