// Appending to the journal.
#include "journal/storage.h"

namespace nictune {
namespace {

std::string log_line(const Entry& entry, const Actor& actor, const std::string& what, const std::string& hash) {
  // The hash comes early, because relays cut long lines; users' text is quoted as JSON.
  return fmt::format("entry={} kind={} status={} hash={} by={} run={} reason={} what={}", entry.id, name_of(entry.kind),
                     name_of(entry.status), hash, to_text(printable(author_of(entry.kind, actor).who())),
                     to_text(entry.run), to_text(printable(entry.reason)), to_text(printable(what)));
}

}  // namespace

std::string record_hash(const std::string& previous, EntryId entry, const std::string& body) {
  return sha256(fmt::format("{}\n{}\n{}", previous, entry, body));
}

std::string change_line(const std::string& port, const std::string& device, const std::string& layer,
                        const std::string& setting, Value before, Value after) {
  return fmt::format("{} {} {} {} {} {}\n", port, device, layer, setting, before, after);
}

void Journal::atomically(const std::function<void()>& writes) {
  if (in_transaction_) {
    writes();
    return;
  }
  guarded([&] {
    database_->exec("BEGIN IMMEDIATE");
    in_transaction_ = true;
    try {
      writes();
      database_->exec("COMMIT");
    } catch (...) {
      in_transaction_ = false;
      unsent_lines_.clear();
      database_->tryExec("ROLLBACK");
      throw;
    }
    in_transaction_ = false;
  });
  send_to_syslog(log_name_, std::exchange(unsent_lines_, {}));
}

std::string Journal::add_record(EntryId entry, const Json& body) {
  SQLite::Statement last(*database_, "SELECT hash FROM records ORDER BY number DESC LIMIT 1");
  const std::string text = to_text(body);
  std::string hash = record_hash(last.executeStep() ? last.getColumn(0).getString() : "", entry, text);
  SQLite::Statement insert(*database_, "INSERT INTO records (entry, body, hash) VALUES (?, ?, ?)");
  SQLite::bind(insert, entry, text, hash);
  insert.exec();
  return hash;
}

void Journal::append(Entry& entry) {
  atomically([&] {
    Entry head = entry;
    head.changes.clear();
    head.snapshot.clear();
    Json body = head;
    // As it will read back, should a name not be UTF-8.
    const Actor author = author_of(entry.kind, Json::parse(to_text(entry.actor)));
    SQLite::Statement index(*database_, "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?)");
    SQLite::bind(index, entry.time.unix_seconds, name_of(entry.kind), author.login, author.claimed, entry.run,
                 name_of(entry.status));
    index.exec();
    entry.id = database_->getLastInsertRowid();

    SQLite::Statement row(*database_, "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    std::string lines;
    std::int64_t position = 0;
    for (const Change& change : entry.changes) {
      const std::string device = port_name(entry.ports, change.port);
      const std::string layer = name_of(change.layer);
      SQLite::bind(row, entry.id, position++, change.port.text(), device, layer, change.setting->name, change.before,
                   change.after);
      row.exec();
      row.reset();
      lines += change_line(change.port.text(), device, layer, change.setting->name, change.before, change.after);
    }
    for (const char* kept_elsewhere : {"changes", "snapshot", "id", "outcomes", "hash"}) body.erase(kept_elsewhere);
    body["changes_sha256"] = sha256(lines);
    entry.hash = add_record(entry.id, body);
    if (!entry.snapshot.empty()) entry.hash = add_record(entry.id, {{"snapshot", entry.snapshot}});

    const std::string changed = describe_changes(entry.changes);
    const std::string what = changed.empty() ? entry.summary : entry.summary + ": " + changed;
    unsent_lines_.push_back(log_line(entry, entry.actor, what, entry.hash));
  });
}

void Journal::conclude(Entry& entry, Outcome outcome) {
  outcome.time = Time::now();
  atomically([&] {
    SQLite::Statement update(*database_, "UPDATE entries SET status = ? WHERE id = ?");
    SQLite::bind(update, name_of(outcome.status), entry.id);
    update.exec();
    entry.hash = add_record(entry.id, {{"outcome", outcome}});
    entry.status = outcome.status;
    unsent_lines_.push_back(log_line(entry, outcome.actor, outcome.note, entry.hash));
  });
  entry.outcomes.push_back(std::move(outcome));
}

void Journal::set_memo(const std::string& name, const Json& value) {
  atomically([&] {
    SQLite::Statement replace(*database_, "INSERT OR REPLACE INTO memos VALUES (?, ?)");
    SQLite::bind(replace, name, to_text(value));
    replace.exec();
  });
}

}  // namespace nictune
