#include "agent/cli/text/show.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr std::size_t kMostGroups = 20;

// Of all groups but the largest, only what sets them apart.
void show_facts(Page& page, const NodeGroup& group, const NodeGroup& largest) {
  const bool is_apart = &group != &largest && !largest.facts.empty();
  const Findings own = filtered(group.facts, [&](const Finding& fact) {
    return !is_apart || fact.grade != Grade::pass || !includes(largest.facts, fact);
  });
  std::vector<Row> rows;
  for (const Finding& fact : own) {
    const bool is_passed_check = !fact.wanted.empty() && !is_apart;
    if (fact.grade == Grade::pass && !is_passed_check) {
      rows.push_back({fact.item, fact.found + (fact.where.empty() ? "" : " on " + fact.where)});
    }
  }
  page.table(rows, 2);
  show_findings(page, filtered(own, [](const Finding& fact) { return fact.grade != Grade::pass; }), 2);
  if (own.empty() && is_apart) page.say("lacks what is listed for " + largest.nodes, 2);
}

}  // namespace

void show(Page& page, const std::vector<NodeGroup>& groups) {
  for (std::size_t i = 0; i < std::min(groups.size(), kMostGroups); ++i) {
    const NodeGroup& group = groups[i];
    page.say(fmt::format("{} ({}): {}", group.nodes, group.count, group.state), 0, 4);
    for (const std::string& line : group.lines) page.say(line, 2, 2);
    if (!group.facts.empty()) show_facts(page, group, groups.front());
  }
  if (groups.size() > kMostGroups) {
    page.say(fmt::format("... and {} more groups, which --json lists.", groups.size() - kMostGroups));
  }
}

void show(Page& page, const FleetReport& report) {
  show(page, report.groups);
  page.say_each(report.notes);
}

void show(Page& page, const FleetHistory& history) {
  for (const HistoryRow& row : history.rows) show_history_row(page, "*", row);
  if (history.rows.empty()) page.say("No entry matches.");
  show(page, history.silent);
}

}  // namespace nictune
