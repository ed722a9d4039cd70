#include "agent/fleet/converge.h"

#include "agent/fleet/next_command.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr std::size_t kNodesForOneBatchOfRecords = 64;  // each node of a batch receives all of its records

Strings as_list(const NodeSet& nodes) { return {nodes.begin(), nodes.end()}; }

// `advice` is what a node that refused suggests: repeating the same command would not get past it.
FleetReport conclude_pass(RunRecord& run, const NodeSet& mixed, const NodeGroups& groups, const std::string& advice) {
  const Entry& entry = run.entry();
  const bool is_commit = entry.status == Status::applied;
  // A node that -w named, and that never joined, is not remembered: a mistyped name would keep the run mixed for ever.
  const NodeSet own = is_commit ? member_nodes(entry) : touched_nodes(entry);
  const NodeSet own_mixed = filtered(mixed, [&](const std::string& node) { return own.contains(node); });
  run.note_mixed(own_mixed);
  FleetReport report{
      .headline = fmt::format("Run {} ({}) is {}", entry.run, entry.summary, is_commit ? "committed" : "rolled back"),
      .run = entry.run,
      .groups = groups.folded(),
      .mixed = fold_names(as_list(mixed))};
  report.headline += mixed.empty() ? "." : fmt::format(", but the fleet is mixed: {} may not be.", report.mixed);
  if (mixed.empty()) return report;
  report.exit = Exit::needs_person;
  const bool needs_rollback = !is_commit || advice.starts_with("nictune fleet rollback");
  std::string verb = (needs_rollback ? "rollback " : "resume ") + entry.run;
  for (const char* option : {" --force", " --disrupt"}) {
    verb += needs_rollback && advice.ends_with(option) ? option : "";
  }
  report.next = own_mixed == mixed ? "nictune fleet " + verb : fleet_command(verb, as_list(mixed));
  return report;
}

RunRecord open_run(const Context& context, Journal& journal, const std::string& id) {
  auto run = RunRecord::open(context, journal, id);
  if (!run) {
    throw Error(Exit::usage, id.empty() ? "this head's journal has no run" : "this head's journal has no run " + id,
                "nictune fleet history");
  }
  return std::move(*run);
}

bool is_past_deadline(const Entry& run) {
  return std::ranges::any_of(run.outcomes, [](const Outcome& outcome) {
    return outcome.details.contains("deadline") && wall_clock() > outcome.details.at("deadline").get<Seconds>();
  });
}

// The command is offered once, and not run: it is another shell's, and perhaps another person's.
FleetReport offering_to_undrain(RunRecord& run, FleetReport report) {
  const Strings drained = run.drained_nodes();
  if (drained.empty() || !report.next.empty()) return report;
  report.headline += fmt::format(" {} may still be drained.", fold_names(drained));
  report.next = hook_command(run.entry().details.at("after"), report.run, drained);
  run.note_drained({});
  return report;
}

FleetReport finish_rollback(RunRecord& run, const RunChoice& choice, const std::string& why) {
  if (run.entry().status != Status::undone) run.decide(Status::undone, why);
  NodeGroups groups;
  return offering_to_undrain(
      run, converge_on_rollback(run, choice.nodes.empty() ? as_list(run.mixed_nodes()) : choice.nodes, choice.options,
                                groups));
}

}  // namespace

FleetReport converge_on_commit(RunRecord& run, const Strings& nodes, const NodeSet& given_up, bool disrupt,
                               NodeGroups& groups) {
  const Fleet fleet = run.fleet();
  ApplyRequest request = run.request();
  request.cites_run = true;
  request.confirm_within.reset();
  request.disrupt = disrupt;
  NodeSet mixed = run.mixed_nodes();
  mixed.insert(nodes.begin(), nodes.end());
  Strings missing;
  std::string advice;
  const auto settle = [&](const NodeReply& reply, const std::string& state) {
    groups.set(reply.node, {.state = state});
    mixed.erase(reply.node);
  };
  fleet.ask_twice(nodes, "confirm", {{"apply", request}}, [&](const NodeReply& reply) {
    if (!reply.succeeded()) {
      groups.set_failure(reply);
      if (reply.answered) advice = reply.next;
    } else if (reply.data.at("state") != "missing") {
      settle(reply,
             reply.data.at("state") == "applied" ? "applied" : "left alone: a later apply has changed its knobs");
    } else if (!given_up.contains(reply.node)) {
      missing.push_back(reply.node);
    }
  });
  Entries plans = plan_on_nodes(fleet, missing, request, false, groups).plans;
  const Strings joining = mapped(plans, &Entry::host);
  if (!joining.empty()) run.note_touched(joining, std::move(plans));
  fleet.ask_twice(joining, "apply", {{"apply", request}}, [&](const NodeReply& reply) {
    reply.succeeded() ? settle(reply, "applied just now") : groups.set_failure(reply);
  });
  return conclude_pass(run, mixed, groups, advice);
}

FleetReport converge_on_rollback(RunRecord& run, const Strings& nodes, UndoOptions options, NodeGroups& groups) {
  const Fleet fleet = run.fleet();
  options.run = fleet.run;
  NodeSet mixed = run.mixed_nodes();
  const NodeSet unfinished = mixed;
  mixed.insert(nodes.begin(), nodes.end());
  std::map<std::string, std::string> journals;
  std::string advice;
  const auto take = [&](const NodeReply& reply, const std::string& state) {
    reply.succeeded() ? groups.set(reply.node, {.state = state}) : groups.set_failure(reply);
    if (reply.succeeded()) mixed.erase(reply.node);
    if (!reply.next.empty()) advice = reply.next;
  };
  fleet.ask_twice(nodes, "rollback", {{"options", options}}, [&](const NodeReply& reply) {
    if (reply.succeeded()) journals[reply.node] = reply.data.at("journal");
    take(reply, reply.data.value("knows_run", false) ? "rolled back" : "has no record of the run");
  });

  std::map<std::string, Entries> lost;
  for (Entry& plan : run.node_plans([&](const Entry& brief) {
         return unfinished.contains(brief.host) && journals.contains(brief.host) &&
                brief.details.at("journal") != journals[brief.host];
       })) {
    lost[plan.host].push_back(std::move(plan));
  }
  while (!lost.empty()) {
    Strings batch;
    Entries records;
    for (; !lost.empty() && batch.size() < kNodesForOneBatchOfRecords; lost.erase(lost.begin())) {
      batch.push_back(*mixed.insert(lost.begin()->first).first);
      extend(records, lost.begin()->second);
    }
    fleet.ask_twice(batch, "rollback", {{"options", options}, {"records", records}},
                    [&](const NodeReply& reply) { take(reply, "rolled back from the head's record"); });
  }
  return conclude_pass(run, mixed, groups, advice);
}

FleetReport fleet_confirm(const Context& context, const RunChoice& choice) {
  Journal journal = context.open_journal(head_journal_path(context));
  RunRecord run = open_run(context, journal, choice.run);
  const Entry& entry = run.entry();
  if (entry.status == Status::started) {
    throw Error(Exit::refused, fmt::format("run {} was interrupted before its last wave had ended", entry.run),
                "nictune fleet resume " + entry.run);
  }
  if (entry.status == Status::undone || (entry.status == Status::pending && is_past_deadline(entry))) {
    FleetReport report = finish_rollback(run, choice, "not confirmed in time");
    report.exit = std::max(report.exit, Exit::refused);
    report.headline = "Too late. " + report.headline;
    if (report.next.empty()) report.next = "nictune fleet history " + entry.run;
    return report;
  }
  if (entry.status == Status::pending) run.decide(Status::applied, "confirmed");
  const NodeSet touched = touched_nodes(entry);
  NodeGroups groups;
  FleetReport report = converge_on_commit(
      run, as_list(filtered(run.mixed_nodes(), [&](const std::string& node) { return touched.contains(node); })), {},
      choice.options.disrupt, groups);
  excuse_skipped_nodes(run, report);
  return offering_to_undrain(run, report);
}

void excuse_skipped_nodes(const RunRecord& run, FleetReport& report) {
  const NodeSet touched = touched_nodes(run.entry());
  if (report.exit == Exit::ok ||
      std::ranges::any_of(run.mixed_nodes(), [&](const std::string& node) { return touched.contains(node); })) {
    return;
  }
  report.exit = Exit::ok;
  report.headline = fmt::format("Run {} ({}) is committed, without {}. Resume it when they are back.", report.run,
                                run.entry().summary, report.mixed);
}

FleetReport fleet_resume(const Context& context, const RunChoice& choice) {
  Journal journal = context.open_journal(head_journal_path(context));
  RunRecord run = open_run(context, journal, choice.run);
  const Entry& entry = run.entry();
  if (entry.status == Status::pending && !is_past_deadline(entry)) {
    throw Error(Exit::refused, fmt::format("run {} is waiting to be confirmed or rolled back", entry.run),
                "nictune fleet confirm " + entry.run);
  }
  if (entry.status != Status::applied) {
    return finish_rollback(
        run, choice,
        entry.status == Status::pending ? "not confirmed in time" : "the head stopped before it had decided");
  }
  NodeGroups groups;
  return offering_to_undrain(
      run, converge_on_commit(run, choice.nodes.empty() ? as_list(member_nodes(entry)) : choice.nodes, {},
                              choice.options.disrupt, groups));
}

FleetReport fleet_rollback(const Context& context, const RunChoice& choice) {
  Journal journal = context.open_journal(head_journal_path(context));
  const std::string why = choice.options.reason.empty() ? "an operator asked for it" : choice.options.reason;
  if (choice.run.empty() || choice.nodes.empty() || find_run(journal, choice.run)) {
    RunRecord run = open_run(context, journal, choice.run);
    return finish_rollback(run, choice, why);
  }
  Entry entry = context.new_entry(Kind::fleet, "from another head");
  entry.run = choice.run;
  entry.status = Status::undone;
  entry.reason = choice.options.reason;
  Entries no_plans;
  RunRecord run(context, journal, entry, no_plans);
  run.decide(Status::undone, why, {{"touched", choice.nodes}});
  FleetReport report = finish_rollback(run, choice, why);
  if (report.groups.size() == 1 && report.groups.front().state == "has no record of the run") {
    run.decide(Status::failed, "no node has a record of it");
    throw Error(Exit::usage, fmt::format("none of these nodes has a record of run {}", choice.run),
                fleet_command("history", choice.nodes));
  }
  return report;
}

}  // namespace nictune
