#include "agent/fleet/run_record.h"

#include <fcntl.h>
#include <sys/file.h>

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

NodeGroup describe_plan(const ChangeReport& plan) {
  const std::string changed = describe_changes(plan.changes);
  NodeGroup group{.state = changed.empty() ? "has the values already" : "will change"};
  if (!changed.empty()) group.lines.push_back(fold_ports(plan.ports) + ": " + changed);
  if (std::ranges::any_of(hardware_only(plan.changes),
                          [](const Change& change) { return drops_link(change.setting); })) {
    group.lines.emplace_back("This drops the links.");
  }
  for (const std::string& ports : plan.left_out) group.lines.push_back("Left out: " + ports);
  if (const auto& gate = plan.gate; gate && (gate->verdict || !gate->open)) {
    group.lines.push_back(fmt::format("Gate: {}{}", gate->verdict ? name_of(*gate->verdict) : "no evidence",
                                      gate->open ? "" : ", overridden"));
  }
  if (plan.gate) extend(group.lines, plan.gate->notes);
  extend(group.lines, plan.notes);
  return group;
}

}  // namespace

NodeSet touched_nodes(const Entry& run) {
  NodeSet nodes;
  for (const Outcome& outcome : run.outcomes) nodes.merge(outcome.details.value("touched", NodeSet()));
  return nodes;
}

NodeSet member_nodes(const Entry& run) {
  NodeSet nodes = touched_nodes(run);
  nodes.merge(run.details.value("members", NodeSet()));
  return nodes;
}

std::optional<Entry> find_run(const Journal& journal, const std::string& id) {
  return journal.newest({.kinds = {Kind::fleet},
                         .statuses = {Status::started, Status::pending, Status::applied, Status::undone},
                         .run = id});
}

RunRecord::RunRecord(const Context& context, Journal& journal, const std::string& id)
    : context_(context), journal_(journal) {
  const Path folder = head_journal_path(context).parent_path() / "runs";
  std::filesystem::create_directories(folder);
  lock_ = Descriptor(::open((folder / (id + ".lock")).c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) return;
  throw Error(Exit::refused, fmt::format("another command is at work on run {}; Ctrl-C there rolls an apply back", id),
              "nictune fleet history " + id);
}

RunRecord::RunRecord(const Context& context, Journal& journal, Entry entry, Entries& plans)
    : RunRecord(context, journal, entry.run) {
  entry_ = std::move(entry);
  journal.atomically([&] {
    journal.append(entry_);
    for (Entry& plan : plans) journal.append(plan);
  });
}

std::optional<RunRecord> RunRecord::open(const Context& context, Journal& journal, const std::string& id) {
  const auto found = find_run(journal, id);
  if (!found) return std::nullopt;
  RunRecord record(context, journal, found->run);
  record.entry_ = journal.get(found->id).value();  // again, now that nobody else can change it
  return record;
}

Fleet RunRecord::fleet() const {
  return {context_, through_clush(context_), entry_.run, entry_.details.value("devices", Strings())};
}

void RunRecord::decide(Status decision, const std::string& why, Json details) {
  Outcome outcome = context_.outcome(decision, why);
  outcome.details = std::move(details);
  journal_.conclude(entry_, outcome);
}

void RunRecord::note_touched(const Strings& nodes, Entries plans) {
  journal_.atomically([&] {
    for (Entry& plan : plans) journal_.append(plan);
    decide(entry_.status, "applying on " + fold_names(nodes), {{"touched", nodes}});
  });
}

NodeSet RunRecord::mixed_nodes() const {
  for (auto outcome = entry_.outcomes.rbegin(); outcome != entry_.outcomes.rend() && outcome->status == entry_.status;
       ++outcome) {
    if (outcome->details.contains("touched")) break;
    if (outcome->details.contains("mixed")) return outcome->details.at("mixed");
  }
  return entry_.status == Status::undone ? touched_nodes(entry_) : member_nodes(entry_);
}

void RunRecord::note_mixed(const NodeSet& nodes) {
  const Json details{{"mixed", nodes}};
  if (!entry_.outcomes.empty() && entry_.outcomes.back().details == details) return;
  decide(entry_.status, nodes.empty() ? "converged" : "not converged: " + fold_names({nodes.begin(), nodes.end()}),
         details);
}

Strings RunRecord::drained_nodes() const {
  Strings nodes;
  for (const Outcome& outcome : entry_.outcomes) nodes = outcome.details.value("drained", nodes);
  return nodes;
}

void RunRecord::note_drained(const Strings& nodes) {
  decide(entry_.status, "--after is due for " + (nodes.empty() ? "no node" : fold_names(nodes)), {{"drained", nodes}});
}

Entries RunRecord::node_plans(const std::function<bool(const Entry&)>& wanted) const {
  Entries plans;
  for (const EntryId id : journal_.find_ids({.kinds = {Kind::node_plan}, .run = entry_.run})) {
    if (wanted(journal_.get_brief(id).value())) plans.push_back(journal_.get(id).value());
  }
  return plans;
}

Planning plan_on_nodes(const Fleet& fleet, const Strings& nodes, const ApplyRequest& request, bool dry_run,
                       NodeGroups& groups) {
  Planning planning;
  Entry blank = fleet.context.new_entry(Kind::node_plan, request.profile->name);
  blank.run = fleet.run;
  blank.reason = request.reason;
  fleet.ask(nodes, "plan", {{"apply", request}, {"dry_run", dry_run}}, [&](const NodeReply& reply) {
    if (!reply.succeeded()) {
      (reply.answered ? planning.refused : planning.silent).push_back(reply.node);
      if (planning.advice.empty()) planning.advice = reply.next;
      groups.set_failure(reply);
      return;
    }
    ChangeReport plan = reply.data.at("plan");
    Entry entry = blank;
    entry.host = reply.node;
    entry.boot_id = reply.data.at("boot_id");
    entry.details["journal"] = reply.data.at("journal");
    groups.set(reply.node, describe_plan(plan));
    entry.ports = std::move(plan.ports);
    entry.changes = std::move(plan.changes);
    planning.plans.push_back(std::move(entry));
  });
  std::ranges::sort(planning.plans, natural_less, &Entry::host);
  return planning;
}

}  // namespace nictune
