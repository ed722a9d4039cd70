#include "agent/cli/text/show.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

void show_entry_head(Page& page, const Entry& entry) {
  std::vector<Row> rows;
  const auto add = [&](const char* title, const std::string& text) {
    if (!text.empty()) rows.push_back({title, text});
  };
  const Json& details = entry.details;
  const bool was_only_seen = entry.kind == Kind::external || entry.kind == Kind::reboot;
  add("Entry", fmt::format("{}: {}, {}", entry.id, name_of(entry.kind), name_of(entry.status)));
  add("What", entry.summary);
  add(was_only_seen ? "First seen" : "When", entry.time.iso() + " on " + entry.host);
  add(was_only_seen ? "Noticed by" : "Who",
      entry.actor.who() + (entry.actor.ssh_origin.empty() ? "" : ", by SSH from " + entry.actor.ssh_origin));
  add("Command", entry.actor.command_line);
  add("Why", entry.reason);
  add("Run", entry.run);
  if (details.contains("profile")) {
    add("Profile", fmt::format("{}, SHA-256 {}", details["profile"].value("name", ""),
                               details.value("profile_sha256", "").substr(0, 16)));
  }
  if (const auto gate = details.value("gate", Json()).get<std::optional<GateDecision>>()) {
    add("Evidence", gate->why);
    add("Override", gate->overridden);
  }
  add("Planned", details.value("planned", ""));
  add("Result", details.value("refused", ""));
  Strings versions{"nictune " + details.value("nictune", "?")};
  if (details.contains("tool")) versions.push_back(details["tool"]);
  for (const Port& port : entry.ports) {
    if (!includes(versions, "firmware " + port.firmware)) versions.push_back("firmware " + port.firmware);
  }
  add("Versions", join(versions, "; "));
  add("Hash", entry.hash);
  page.table(rows);
}

}  // namespace

void show(Page& page, const Entry& entry) {
  show_entry_head(page, entry);
  page.gap();
  show_changes(page, entry.changes, entry.ports, "before", "after");
  if (entry.details.contains("diagnosis")) show(page, entry.details["diagnosis"].get<Diagnosis>());
  if (const TrialReport trial = entry.details.value("trial", Json::object()); !trial.arms.empty()) show(page, trial);
  page.say_each(entry.details.value("notes", Strings()));
  page.gap();
  for (const Outcome& outcome : entry.outcomes) {
    page.say(
        fmt::format("{} {}: {} ({})", outcome.time.iso(), name_of(outcome.status), outcome.note, outcome.actor.who()),
        0, 2);
    for (const Problem& problem : outcome.problems) page.say(problem.sentence(), 2, 2);
    show_changes(page, outcome.remainder, entry.ports, "found", "should be");
  }
}

void show_history_row(Page& page, const std::string& id, const HistoryRow& row) {
  const std::string state = row.status == Status::recorded ? "" : " (" + name_of(row.status) + ")";
  const bool is_own = row.kind != Kind::external && row.kind != Kind::reboot;
  page.table(
      {{id, row.time.to_minute(), fmt::format("{}{}{}", name_of(row.kind), state, is_own ? " by " + row.who : "")}});
  const std::size_t indent = id.size() + 2;
  page.say(row.what, indent, 2);
  if (!row.why.empty()) page.say("why: " + row.why, indent, 2);
  if (!row.nodes.empty()) page.say("on " + row.nodes, indent, 2);
  if (!row.run.empty()) page.say("run " + row.run, indent, 2);
}

void show(Page& page, const std::vector<Blame>& lines) {
  using Author = std::tuple<Setting, std::string, std::string>;
  Groups<Author, const Blame*> by_author;
  for (const Blame& line : lines) {
    std::string author = line.who.empty() ? "no change is on record" : "changed, but not by any entry of the journal";
    if (line.entry != 0) {
      author = fmt::format("{}, {} UTC, entry {}: {}{}", line.who, line.time->to_minute(), line.entry, line.what,
                           line.why.empty() ? "" : " (" + line.why + ")");
    }
    by_author.add({line.setting, value_label(line.value.value_or(kUnknown)), author}, &line);
  }
  for (const auto& [key, members] : by_author) {
    std::map<Layer, Strings> ports;
    for (const Blame* line : members) ports[line->layer].push_back(line->port);
    const Strings places = mapped(fold_layers(ports), [](const Place& place) {
      return fmt::format("{} ({})", fold_names(place.ports), place.layers);
    });
    page.say(fmt::format("{} = {} on {}", std::get<0>(key)->name, std::get<1>(key), join(places)), 0, 4);
    page.say(std::get<2>(key), 2, 2);
  }
  if (lines.empty()) page.say("No change of any knob is on record.");
}

}  // namespace nictune
