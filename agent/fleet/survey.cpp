#include "agent/fleet/survey.h"

#include "agent/fleet/run_record.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

std::string state_for(const std::string& step, Grade worst) {
  if (worst == Grade::unknown) return "partly unknown";
  if (step == "status") return "read";
  return worst == Grade::pass ? (step == "diff" ? "matches" : "passes") : (step == "diff" ? "differs" : "fails");
}

class FoldedRows {
 public:
  // Nodes take part in a run at different times, so its id stands in for the minute.
  void add(const std::string& node, const HistoryRow& row) {
    auto& [first, nodes] = rows_
                               .try_emplace(to_text({row.kind, row.status, row.who, row.what, row.why,
                                                     row.run.empty() ? row.time.to_minute() : row.run}),
                                            row, Strings())
                               .first->second;
    first.time = std::min(first.time, row.time);
    nodes.push_back(node);
  }

  std::vector<HistoryRow> newest_first(std::size_t limit) const {
    std::vector<HistoryRow> rows;
    for (const auto& [key, folded] : rows_) rows.emplace_back(folded.first).nodes = fold_names(folded.second);
    std::ranges::sort(rows, std::greater(), [](const HistoryRow& row) { return std::pair(row.time, row.kind); });
    if (limit != 0 && rows.size() > limit) rows.resize(limit);
    return rows;
  }

 private:
  std::map<std::string, std::pair<HistoryRow, Strings>> rows_;
};

}  // namespace

FleetReport survey(const Fleet& fleet, const Strings& nodes, const std::string& step, const Json& arguments) {
  NodeGroups groups;
  std::size_t amiss = 0;
  std::set<std::string> desires;
  fleet.ask(nodes, step, arguments, [&](const NodeReply& reply) {
    if (!reply.succeeded()) {
      groups.set_failure(reply);
      ++amiss;
      return;
    }
    Findings facts = reply.data.at("facts");
    Grade worst = Grade::pass;
    for (const Finding& fact : facts) {
      worst = std::max(worst, fact.grade);
      if (fact.item == "desired") desires.insert(fact.found);
    }
    amiss += worst == Grade::pass ? 0 : 1;
    groups.set(reply.node, {.state = state_for(step, worst), .facts = std::move(facts)});
  });
  FleetReport report{.exit = amiss == 0 && desires.size() <= 1 ? Exit::ok : Exit::findings, .groups = groups.folded()};
  report.headline = fmt::format("{} in {}{}.", count_of(nodes.size(), "node"), count_of(report.groups.size(), "group"),
                                amiss == 0 ? "" : fmt::format("; {} to look at", amiss));
  if (desires.size() > 1) {
    report.headline += " The nodes do not agree on the desired state.";
    report.next = "nictune fleet resume";
  }
  return report;
}

FleetHistory fleet_history(const Fleet& fleet, Strings nodes, const HistoryRequest& request) {
  const auto journal = fleet.context.existing_journal(head_journal_path(fleet.context));
  std::map<std::string, Entry> runs;
  std::map<std::string, std::set<std::string>> touched;
  std::set<std::string> known;
  for (const Entry& run : journal ? journal->find({.kinds = {Kind::fleet}}) : Entries()) {
    runs[run.run] = run;
    touched[run.run] = touched_nodes(run);
    known.merge(member_nodes(run));
  }
  if (nodes.empty()) nodes.assign(known.begin(), known.end());
  if (nodes.empty()) {
    throw Error(Exit::usage, "this head has no runs, so name the nodes to ask with -w", "nictune fleet history --help");
  }

  FoldedRows rows;
  NodeGroups silent;
  std::map<std::string, std::string> journals;
  fleet.ask(nodes, "history", {{"history", request}}, [&](const NodeReply& reply) {
    journals[reply.node] = reply.data.value("journal", "");
    if (!reply.succeeded()) silent.set_failure(reply);
    for (const HistoryRow& row : reply.data.value("rows", std::vector<HistoryRow>())) rows.add(reply.node, row);
  });
  Filter filter = history_filter(fleet.context, request);
  filter.kinds = {Kind::node_plan};
  filter.limit = 0;
  for (const EntryId id : journal ? journal->find_ids(filter) : std::vector<EntryId>()) {
    const Entry plan = journal->get_brief(id).value_or(Entry());
    if (!journals.contains(plan.host) || plan.details.at("journal") == journals[plan.host] ||
        !touched[plan.run].contains(plan.host)) {
      continue;
    }
    HistoryRow row = history_row(journal->get(id).value(), request.knob);
    row.status = runs[plan.run].status;
    row.what += " (from the head's record)";
    rows.add(plan.host, row);
  }
  return {rows.newest_first(request.limit), silent.folded()};
}

}  // namespace nictune
