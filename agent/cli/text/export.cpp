#include "agent/cli/text/export.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// A spreadsheet would run text that starts like a formula, so that gets an apostrophe first.
std::string csv_field(const std::string& text) {
  const std::string shown = printable(text);
  std::string field = trim(shown).find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char letter : shown) field.append(letter == '"' ? 2 : 1, letter);
  return field + "\"";
}

}  // namespace

std::string EntryJsonWriter::operator()(Entry entry) {
  if (entry.ports != ports_) ports_json_ = to_text(ports_ = entry.ports);
  std::map<PortId, std::string> places;
  std::string changes;
  for (const Change& change : entry.changes) {
    std::string& place = places[change.port];
    if (place.empty()) {
      place = fmt::format(R"("device":{},"port":{})", to_text(port_name(ports_, change.port)), to_text(change.port));
    }
    fmt::format_to(std::back_inserter(changes), R"({}{{{},"layer":"{}","setting":"{}","before":{},"after":{}}})",
                   changes.empty() ? "" : ",", place, name_of(change.layer), change.setting->name, change.before,
                   change.after);
  }
  entry.ports.clear();
  entry.changes.clear();
  Json rest = entry;
  for (const char* name : {"ports", "changes", "snapshot"}) rest.erase(name);
  rest["who"] = author_of(entry.kind, entry.actor).who();
  return fmt::format(R"({{"changes":[{}],"ports":{},{})", changes, ports_json_, to_text(rest).substr(1));
}

Json entry_json(const Entry& entry) { return Json::parse(EntryJsonWriter()(entry)); }

const char* const kCsvHeader =
    "entry,time,host,kind,status,who,ssh_origin,reason,summary,run,device,port,layer,setting,before,after\r\n";

std::string entry_csv(const Entry& entry) {
  const Actor author = author_of(entry.kind, entry.actor);
  const Strings head{entry.time.iso(),      entry.host,    name_of(entry.kind),
                     name_of(entry.status), author.who(),  author.ssh_origin,
                     entry.reason,          entry.summary, entry.run};
  const std::string start = fmt::format("{},{}", entry.id, join(mapped(head, csv_field), ","));
  std::string lines = entry.changes.empty() ? start + ",,,,,,\r\n" : "";
  for (const Change& change : entry.changes) {
    lines += fmt::format("{},{},{},{},{},{},{}\r\n", start, csv_field(port_name(entry.ports, change.port)),
                         csv_field(change.port.text()), name_of(change.layer), change.setting->name,
                         value_label(change.before), value_label(change.after));
  }
  return lines;
}

}  // namespace nictune
