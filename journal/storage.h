// What the journal's source files share.
#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>

#include "journal/journal.h"
#include "knobs/base/error.h"
#include "knobs/base/ranges.h"

namespace nictune {

Error explain_database_error(const Path& path, const SQLite::Exception& error);
Error damaged_journal(const Path& path, const std::string& cause);

template <class Action>
auto Journal::guarded(const Action& action) const {
  try {
    return action();
  } catch (const SQLite::Exception& error) {
    throw explain_database_error(path_, error);
  } catch (const Json::exception& error) {
    throw damaged_journal(path_, error.what());
  } catch (const std::invalid_argument& error) {
    throw damaged_journal(path_, error.what());
  }
}

// While it lives, all queries see one state of the file, under one lock.
class ReadView {
 public:
  explicit ReadView(SQLite::Database& database) : unfinished_(database, "SELECT 1 FROM memos") {
    unfinished_.executeStep();
  }

 private:
  SQLite::Statement unfinished_;
};

template <class Enum>
std::string sql_list(const std::vector<Enum>& values) {
  return join(mapped(values, [](Enum value) { return "'" + name_of(value) + "'"; }));
}

std::string record_hash(const std::string& previous, EntryId entry, const std::string& body);

// The rows of the changes table as the text whose hash their entry's first record holds.
std::string change_line(const std::string& port, const std::string& device, const std::string& layer,
                        const std::string& setting, Value before, Value after);

void send_to_syslog(const std::string& name, const Strings& lines);

}  // namespace nictune
