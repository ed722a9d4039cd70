#include "agent/cli/text/show.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

struct StatusColumn {
  std::string title;
  Strings cells;

  std::size_t width() const { return std::max(title.size(), std::ranges::max(cells, {}, &std::string::size).size()); }
};

std::string column_letter(std::size_t index) {
  return (index < 26 ? "" : std::string(1, static_cast<char>('A' + index / 26 - 1))) +
         static_cast<char>('A' + index % 26);
}

// Takes as many tables as it needs to keep to the page. What differs from the first group is marked.
void show_columns(Page& page, const StatusColumn& defaults, const std::vector<StatusColumn>& columns) {
  const Strings names = mapped(all_knobs(), [](Setting knob) { return knob->name; });
  for (std::size_t first = 0, end = 0; first < columns.size(); first = end) {
    std::vector<Row> rows{{"knob", "default"}};
    for (std::size_t row = 0; row < names.size(); ++row) rows.push_back({names[row], defaults.cells[row]});
    std::size_t used = StatusColumn{"", names}.width() + 2 + defaults.width();
    for (end = first; end < columns.size() && (end == first || used + 3 + columns[end].width() <= kPageWidth); ++end) {
      used += 3 + columns[end].width();
      rows.front().emplace_back(columns[end].title);
      for (std::size_t row = 0; row < names.size(); ++row) {
        const std::string& cell = columns[end].cells[row];
        const bool is_odd = cell != columns.front().cells[row];
        rows[row + 1].emplace_back(is_odd ? cell + "*" : cell, is_odd                ? Tone::bad
                                                               : contains(cell, "/") ? Tone::doubtful
                                                                                     : Tone::plain);
      }
    }
    page.gap();
    page.table(rows);
  }
}

}  // namespace

void show(Page& page, const NodeStatus& status) {
  const Ports& ports = status.selection.ports;
  Groups<std::array<Strings, 3>, Port> alike;
  for (const Port& port : ports) {
    alike.add({mapped(all_knobs(), [&](Setting knob) { return status.cell(port, knob); }),
               mapped(all_knobs(), [&](Setting knob) { return status.default_cell(port, knob); }),
               {port.firmware}},
              port);
  }
  alike.put_largest_first();
  page.say(fmt::format("{}: {} on {}", status.host, count_of(ports.size(), "port"),
                       count_of(by_card(ports).size(), "card")));
  std::vector<StatusColumn> columns;
  StatusColumn defaults{"default", alike.begin()->first[1]};
  bool has_triples = false;
  for (const auto& [values, members] : alike) {
    columns.push_back({column_letter(columns.size()), values[0]});
    page.say(fmt::format("{}: {} (firmware {})", columns.back().title, fold_ports(members), members.front().firmware),
             2, 3);
    for (std::size_t row = 0; row < defaults.cells.size(); ++row) {
      std::string& usual = defaults.cells[row];
      const std::string& own = values[1][row];
      if (own != "?" && !includes(split(usual, ","), own)) usual = usual == "?" ? own : join(Strings{usual, own}, ",");
      has_triples |= contains(values[0][row], "/");
    }
  }
  for (const std::string& left_out : status.selection.left_out) page.say("Left out: " + left_out, 2, 2);
  show_columns(page, defaults, columns);
  page.gap();
  page.say(has_triples ? "One value: live, current and next boot agree. Three: live/current/next boot, where - has no "
                         "live file and ? could not be read."
                       : "Live, current and next-boot values agree.");
  if (columns.size() > 1) page.say("* differs from A.");
  if (const Ports waiting = awaiting_reboot(status.seen, ports); !waiting.empty()) {
    page.say("Reboot pending: the next boot changes what runs on " + fold_ports(waiting) + ".");
  }
  page.problems(status.remarks);
  page.problems(status.unreadable);
}

void show(Page& page, const Comparison& comparison) {
  const std::string against = comparison.profile.empty() ? "the desired state" : comparison.profile;
  const std::string verb = comparison.matches               ? "matches"
                           : comparison.differences.empty() ? "is not known to match"
                                                            : "differs from";
  page.say(fmt::format("{} {} {}{}", fold_names(comparison.ports), verb, against,
                       comparison.differences.empty() ? "." : ":"));
  std::vector<Row> rows{{"knob", "found", "wanted", "ports"}};
  for (const Finding& fact : difference_facts(comparison)) {
    rows.push_back({fact.item, {fact.found, Tone::bad}, fact.wanted, fact.where.empty() ? "all" : fact.where});
  }
  if (rows.size() > 1) page.table(rows, 2);
  for (const std::string& left_out : comparison.left_out) page.say("Left out: " + left_out, 0, 2);
  page.say_each(comparison.notes);
  page.problems(comparison.problems);
}

}  // namespace nictune
