// A node's part in a fleet's apply and rollback.
#include "agent/change/apply.h"
#include "agent/change/recovery.h"
#include "agent/change/rollback.h"
#include "agent/change/timer.h"
#include "agent/fleet/node_steps.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// Newest first. There are several if the node joined again, or got a new NIC.
Entries applies_of(const Journal& journal, const std::string& run) {
  return journal.find({.kinds = {Kind::apply}, .run = run});
}

void require_not_cancelled(const Journal& journal, const std::string& run) {
  if (journal.find_ids({.kinds = {Kind::cancel}, .run = run}).empty()) return;
  throw Error(Exit::refused, fmt::format("run {} has been rolled back on this node", run),
              "nictune fleet rollback " + run);
}

Json plan_reply(NodeAccess& node, const ChangeReport& report) {
  throw_unless_ok(report);
  return {{"plan", report},
          {"boot_id", node.context.root.boot_id()},
          {"journal", node.has_journal() ? node.journal().identity() : ""}};
}

Json plan_step(const Context& context, const NodeRequest& request) {
  const ApplyRequest asked = request.arguments.at("apply");
  if (request.arguments.value("dry_run", false)) {
    NodeAccess node = NodeAccess::onlooker(context);
    return plan_reply(node, rehearse_apply(node, asked));
  }
  return as_writer(context, [&](NodeAccess& node) {
    require_not_cancelled(node.journal(), request.run);
    const ChangeReport report = preview_apply(node, asked);
    Json reply = plan_reply(node, report);
    set_run_note(context, request.run, "plan", report.digest);
    return reply;
  });
}

Json apply_step(const Context& context, const NodeRequest& request) {
  return as_writer(context, [&](NodeAccess& node) {
    ApplyRequest asked = request.arguments.at("apply");
    require_not_cancelled(node.journal(), request.run);
    require_recovered(node);
    const Json digest = run_note(context, request.run, "plan");
    if (digest.is_string()) {
      asked.expected_digest = digest;
      drop_run_note(context, request.run, "plan");  // a plan is good for one try
      throw_unless_ok(apply(node, asked));
    } else if (const Entries earlier = applies_of(node.journal(), request.run); !earlier.empty()) {
      throw_unless_ok(report_of(earlier.front()));
    } else {
      throw Error(Exit::refused, "the node has no plan for this run: it has rebooted, or has refused already",
                  "nictune fleet resume");
    }
    return Json::object();
  });
}

// Takes no lock, so that it neither waits for an apply nor keeps one out.
Json renew_step(const Context& context, const NodeRequest& request) {
  const auto pending = pending_entry_of(context, request.run);
  if (!pending || time_left(context.root, *pending) == Seconds(0)) {
    throw Error(Exit::failed, "the node's timer has run out", "nictune fleet resume");
  }
  set_deadline(context.root, pending->id, request.arguments.at("lease"));
  return Json::object();
}

// Whether a later apply has set one of the run's settings, which joining the run now would overwrite.
bool is_superseded(const Journal& journal, const ApplyRequest& asked) {
  const Settings own = asked.profile ? wanted_by(*asked.profile, {Port()}).settings() : Settings();
  for (const EntryId id : journal.find_ids({.kinds = {Kind::apply}, .statuses = {Status::applied, Status::pending}})) {
    const Entry other = journal.get(id).value_or(Entry());
    if (other.run == asked.run) continue;
    if (other.details.value("asked_at", Seconds(0)) < asked.asked_at) return false;
    if (std::ranges::any_of(other.changes, [&](const Change& change) { return own.contains(change.setting); })) {
      return true;
    }
  }
  return false;
}

Json confirm_step(const Context& context, const NodeRequest& request) {
  return as_writer(context, [&](NodeAccess& node) -> Json {
    require_not_cancelled(node.journal(), request.run);
    require_recovered(node);
    Ports covered;
    for (Entry& entry : applies_of(node.journal(), request.run)) {
      if (entry.status == Status::pending) confirm_entry(node, entry);
      if (entry.status == Status::applied) extend(covered, entry.ports);
    }
    const auto is_covered = [&](const Port& port) { return find_port(covered, port.id) != nullptr; };
    if (std::ranges::all_of(context.select(node.present).ports, is_covered)) return {{"state", "applied"}};
    return {{"state", is_superseded(node.journal(), request.arguments.at("apply")) ? "superseded" : "missing"}};
  });
}

// The head's copies of entries that this node's journal has lost, found by port identity.
Entries lost_entries(NodeAccess& node, const NodeRequest& request) {
  const std::string identity = node.journal().identity();
  return filtered(request.arguments.value("records", Entries()), [&](const Entry& record) {
    return record.details.at("journal") != identity && std::ranges::any_of(record.ports, [&](const Port& port) {
             return find_port(node.present, port.id) != nullptr;
           });
  });
}

Json rollback_step(const Context& context, const NodeRequest& request) {
  return as_writer(context, [&](NodeAccess& node) -> Json {
    const UndoOptions options = request.arguments.at("options");
    Journal& journal = node.journal();
    if (journal.find_ids({.kinds = {Kind::cancel}, .run = request.run}).empty()) {
      Entry cancel = context.new_entry(Kind::cancel, "the run is rolled back");
      cancel.run = request.run;
      cancel.reason = options.reason;
      journal.append(cancel);
    }
    drop_run_note(context, request.run, "plan");
    const bool knows_run = !applies_of(journal, request.run).empty();
    Entries lost = lost_entries(node, request);
    if (knows_run || !lost.empty()) {
      throw_unless_ok(recover(node, {.disrupt = options.disrupt, .leaves_timer = true}));
      Undo job{filtered(applies_of(journal, request.run), [](const Entry& entry) { return is_in_force(entry.status); }),
               "run " + request.run, options};
      for (Entry& record : lost) record.id = 0;
      extend(job.entries, lost);
      if (!job.entries.empty()) throw_unless_ok(undo(node, job));
    }
    return {{"journal", journal.identity()}, {"knows_run", knows_run}};
  });
}

}  // namespace

StepTable change_steps() {
  return {{"plan", plan_step},
          {"apply", apply_step},
          {"renew", renew_step},
          {"confirm", confirm_step},
          {"rollback", rollback_step}};
}

}  // namespace nictune
