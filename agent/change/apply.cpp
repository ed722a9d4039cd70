#include "agent/change/apply.h"

#include "agent/change/recovery.h"
#include "agent/change/refusal.h"
#include "agent/change/timer.h"
#include "agent/change/transaction.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

struct PreparedApply {
  ChangeReport report;
  Observation seen;
};

std::string title_of(const ApplyRequest& request) {
  const std::string what = request.profile ? request.profile->name : "the desired state";
  return request.scope == Scope::both ? what : fmt::format("{} ({})", what, name_of(request.scope));
}

void require_durable_record(const NodeAccess& node, const ApplyRequest& request) {
  if (request.scope == Scope::live_only || !request.run.empty() || node.context.root.is_rehearsal()) return;
  if (!node.has_journal() || !node.journal_if_any()->is_on_ram_disk()) return;
  throw Error(Exit::refused,
              "the journal is on a RAM disk, so a reboot would lose the old values while flash keeps the new. Mount a "
              "disk on /var/lib/nictune, apply from a fleet's head, or change live values only",
              "nictune apply --live-only PROFILE");
}

State wanted_state(const ApplyRequest& request, const Desired& desired, const Ports& ports, Strings& notes) {
  if (request.profile) require_port_numbers(*request.profile, ports);
  const State whole = request.profile ? wanted_by(*request.profile, ports) : wanted_by(desired, ports);
  State wanted = within_scope(whole, request.scope);
  if (wanted.empty() && (request.profile || !desired.was_ever_set)) {
    throw Error(Exit::usage,
                request.profile ? title_of(request) + " sets nothing on a NIC"
                                : "this node has no desired state yet: name a profile, or use --set",
                "nictune profiles");
  }
  if (request.scope == Scope::next_boot_only && !whole.only(Layer::qos).empty()) {
    notes.emplace_back("QoS is left out: it has no next-boot value.");
  }
  return wanted;
}

GateDecision pass_gate(const NodeAccess& node, const ApplyRequest& request, const PreparedApply& prepared,
                       const Desired& desired) {
  const ChangeReport& report = prepared.report;
  const State running = values_in_force(prepared.seen);
  GateDecision gate =
      decide_gate(report.changes, report.ports, running, desired.effective,
                  gather_evidence(node.journal_if_any(), report.ports, running, request.shared_evidence));
  if (!gate.open && request.cites_run) {
    return {.why = "passed by run " + request.run, .direction = gate.direction, .evidence_run = request.run};
  }
  if (!gate.open) gate.overridden = request.override_reason;
  return gate;
}

PreparedApply prepare_apply(NodeAccess& node, const ApplyRequest& request) {
  if (const Journal* journal = node.journal_if_any()) require_nothing_pending(node.context, *journal);
  require_durable_record(node, request);
  const Selection selection = node.context.select(node.present);
  if (const auto mismatch = count_mismatch(node, selection)) {
    throw Error(Exit::refused, mismatch->cause, mismatch->next);
  }
  PreparedApply prepared{{.ports = selection.ports, .left_out = selection.left_out}};
  ChangeReport& report = prepared.report;

  const Desired desired = desired_state(node);
  State wanted = wanted_state(request, desired, report.ports, report.notes);
  const Observation& seen = prepared.seen = node.observe(report.ports, query_around(wanted));
  wanted = resolve_defaults(wanted, seen);
  const Plan plan = plan_hardware(wanted, seen, report.ports, request.scope);
  if (!plan.obstacles.empty()) throw blocked_by(plan.obstacles, report.ports);
  report.changes = plan.changes;
  extend(report.changes, plan_desires(wanted, seen, desired, request.scope, !request.profile));
  extend(report.notes, plan.notes);
  if (request.confirm_within && request.scope != Scope::live_only && !has_boot_unit(node.context.root)) {
    report.notes.emplace_back(
        "nictune.service is not enabled: if the node reboots before the change is confirmed, "
        "nothing undoes it until the next nictune recover.");
  }
  if (node.context.is_tied_to_caller && !report.changes.empty()) {
    report.notes.emplace_back(
        "systemd gave the worker no scope of its own: if this login or job is killed, an unfinished change or a timer "
        "waits for nictune recover.");
  }
  report.changed = !report.changes.empty();
  report.digest = sha256(to_text({report.changes, seen.values}));
  report.gate = pass_gate(node, request, prepared, desired);

  const bool passes = report.gate->open || !report.gate->overridden.empty();
  const Obstacles busy = request.disrupt || !passes
                             ? Obstacles()
                             : disruptions(node.tools, report.ports, plan.changes, "rdma resource show qp");
  if (!request.expected_digest.empty() && request.expected_digest != report.digest) {
    refuse(report, {Exit::refused, "the node's state has moved since the plan was made", "nictune status"});
  } else if (!passes) {
    refuse(report, {Exit::refused, report.gate->why, report.gate->next});
  } else if (!busy.empty()) {
    refuse(report, blocked_by(busy, report.ports));
  } else {
    report.headline =
        report.changed ? "This is the plan; nothing has changed." : "Nothing to do: every value is as wanted.";
  }
  return prepared;
}

Entry entry_for(const Context& context, const ApplyRequest& request) {
  Entry entry = context.new_entry(Kind::apply, title_of(request));
  entry.reason = request.reason;
  entry.run = request.run;
  entry.details["scope"] = request.scope;
  entry.details["asked_at"] = request.run.empty() ? wall_clock() : request.asked_at;
  if (request.disrupt) entry.details["disrupt"] = true;
  if (request.profile) {
    entry.details["profile"] = *request.profile;
    entry.details["profile_sha256"] = sha256(profile_toml(*request.profile));
  }
  return entry;
}

PreparedApply prepare_as_writer(NodeAccess& node, const ApplyRequest& request) {
  PreparedApply prepared;
  const Strings recovered = require_recovered(node);
  prepared.report = journal_any_refusal(node, entry_for(node.context, request), [&] {
    prepared = prepare_apply(node, request);
    return prepared.report;
  });
  extend(prepared.report.notes, recovered);
  return prepared;
}

}  // namespace

ChangeReport rehearse_apply(NodeAccess& node, const ApplyRequest& request) {
  require_nothing_unfinished(node);
  return prepare_apply(node, request).report;
}

ChangeReport preview_apply(NodeAccess& node, const ApplyRequest& request) {
  return prepare_as_writer(node, request).report;
}

ChangeReport apply(NodeAccess& node, const ApplyRequest& request) {
  PreparedApply prepared = prepare_as_writer(node, request);
  const ChangeReport& plan = prepared.report;
  // A fleet's node journals even an empty part, so that it can answer for the run.
  if (plan.exit != Exit::ok || (plan.changes.empty() && request.run.empty())) return plan;
  Entry entry = entry_for(node.context, request);
  entry.ports = plan.ports;
  entry.changes = plan.changes;
  entry.details.update({{"gate", plan.gate},
                        {"notes", plan.notes},
                        {"left_out", plan.left_out},
                        {"node_ports", unnamed_port_count(node)}});
  return run_transaction(node, {entry, std::move(prepared.seen), request.confirm_within});
}

ChangeReport set_running_values(NodeAccess& node, Entry entry, const State& wanted, const Observation& seen,
                                std::optional<Seconds> confirm_within) {
  const Plan plan = plan_hardware(wanted, seen, entry.ports, Scope::live_only);
  const Obstacles obstacles = filtered(plan.obstacles, [&](const auto& item) { return wanted.contains(item.first); });
  if (!obstacles.empty()) throw blocked_by(obstacles, entry.ports);
  entry.changes = plan.changes;
  return run_transaction(node, {std::move(entry), seen, confirm_within});
}

}  // namespace nictune
