#include "agent/change/recovery.h"

#include "agent/change/timer.h"
#include "agent/change/transaction.h"
#include "agent/change/undo.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

const Filter kInterrupted{.statuses = {Status::started, Status::stuck}};

State recovery_target(const NodeAccess& node, const Entry& entry) {
  State target = entry.snapshot;
  if (entry.status == Status::stuck) {
    // Time may have passed, so knobs that this entry neither meant to change nor damaged are others' business.
    auto own = mapped(entry.changes, &Change::slot);
    extend(own, mapped(entry.outcomes.back().remainder, &Change::slot));
    std::erase_if(target,
                  [&](const auto& item) { return item.first.layer == Layer::next_boot && !includes(own, item.first); });
  }
  if (entry.boot_id != node.context.root.boot_id()) {
    std::erase_if(target, [](const auto& item) { return is_lost_at_boot(item.first.layer); });
    for (const Change& change : entry.changes) {  // the boot may have loaded half-written flash
      if (change.layer == Layer::next_boot) target[change.slot().in(Layer::live)] = change.before;
    }
  }
  return filtered(target, [&](const auto& item) {
    return replacement_for(*find_port(entry.ports, item.first.port), node.present) == nullptr;
  });
}

// A failed write can damage a knob that it was not meant to change, and a boot since has made that the live value.
State live_values_to_mend(const State& target, const Observation& seen) {
  State live;
  for (const auto& [slot, value] : target.only(Layer::next_boot)) {
    const auto loaded = lookup(seen.values, slot.in(Layer::current));
    if (loaded && loaded != value && loaded == lookup(seen.values, slot.in(Layer::live))) {
      live[slot.in(Layer::live)] = value;
    }
  }
  return live;
}

void finish_backwards(NodeAccess& node, Entry& entry, bool disrupt) {
  State target = recovery_target(node, entry);
  const Ports ports = filtered(with_mst_names(node.context.root, node.present, entry.ports),
                               [&](const Port& port) { return find_port(entry.ports, port.id) != nullptr; });
  const bool rebooted = entry.boot_id != node.context.root.boot_id();
  Query query = query_for(target);
  if (rebooted) {
    query.columns = Columns::all;
    query.running.insert(query.flash.begin(), query.flash.end());
  }
  const Observation seen = observe(node.tools, ports, query);
  if (rebooted) target.overlay(live_values_to_mend(target, seen));
  std::erase_if(target, [&](const auto& item) { return seen.absent.contains(item.first); });

  Outcome outcome = node.context.outcome(
      Status::failed, entry.status == Status::started ? "interrupted, then recovered" : "restored by recovery");
  Changes needed;
  for (const auto& [slot, value] : target) {
    if (lookup(seen.values, slot) != value) {
      needed.push_back(change_of(slot, lookup(seen.values, slot).value_or(kUnknown), value));
    }
  }
  const bool may_disrupt = disrupt || (entry.status == Status::started && entry.details.value("disrupt", false));
  Obstacles held = may_disrupt ? Obstacles() : disruptions(node.tools, ports, needed, "nictune recover --disrupt");
  for (const Change& change : needed) {
    if (find_port(ports, change.port) == nullptr) {
      held[change.slot()] = {"the port has left this node", "nictune recover"};
    }
    if (const auto unread = lookup(seen.unknown, change.slot())) held[change.slot()] = *unread;
    if (!held.contains(change.slot())) continue;
    outcome.remainder.push_back(change);
    target.erase(change.slot());
  }
  outcome.problems = summarize(held, entry.ports);
  Driver driver(node.tools, ports, seen, node.context.progress);
  go_back(node, entry, driver, target, outcome);
}

ChangeReport revert_expired(NodeAccess& node, const Entry& pending, bool disrupt) {
  const bool rebooted = pending.boot_id != node.context.root.boot_id();
  return undo(node,
              {.entries = {pending},
               .title = fmt::format("entry {} ({})", pending.id, pending.summary),
               .options = {.reason = rebooted ? "the node rebooted before it was confirmed" : "not confirmed in time",
                           .disrupt = disrupt,
                           .run = pending.run},
               .kind = Kind::revert});
}

Strings abandon_what_is_left(NodeAccess& node) {
  Strings notes;
  for (Entry& entry : node.journal().find({.statuses = {Status::stuck, Status::pending, Status::partly_undone}})) {
    if (entry.status == Status::pending && time_left(node.context.root, entry) > Seconds(0)) continue;
    Outcome outcome = node.context.outcome(Status::abandoned, "an operator accepted the node as it is");
    outcome.remainder = entry.outcomes.back().remainder;
    node.journal().conclude(entry, outcome);
    notes.push_back(fmt::format("Abandoned entry {} ({}).", entry.id, entry.summary));
  }
  return notes;
}

ChangeReport restore_what_can_be(NodeAccess& node, const RecoveryOptions& options) {
  if (node.present.empty() && recovery_is_due(node.context, node.journal())) {
    return {Exit::needs_person, "Recovery is due, but no ConnectX NIC is in sight: is the driver loaded?",
            "modprobe mlx5_ib"};
  }
  ChangeReport report;
  for (Entry& entry : node.journal().find(kInterrupted)) {
    finish_backwards(node, entry, options.disrupt);
    if (entry.status == Status::stuck) return report_of(entry);
    report.notes.push_back(
        fmt::format("Recovered entry {} ({}): every value is as it was before it.", entry.id, entry.summary));
  }
  const auto pending = options.leaves_timer ? std::nullopt : pending_entry(node.journal());
  if (!pending || time_left(node.context.root, *pending) > Seconds(0)) return report;
  ChangeReport revert = revert_expired(node, *pending, options.disrupt);
  if (revert.exit == Exit::ok) {
    report.notes.push_back(
        fmt::format("Undid entry {} ({}), which was not confirmed in time.", pending->id, pending->summary));
    return report;
  }
  revert.exit = Exit::needs_person;
  revert.headline =
      fmt::format("Entry {} was not confirmed in time, and is not wholly undone. {}", pending->id, revert.headline);
  return revert;
}

}  // namespace

ChangeReport recover(NodeAccess& node, const RecoveryOptions& options) {
  ChangeReport report = restore_what_can_be(node, options);
  if (options.abandon) {
    extend(report.notes, abandon_what_is_left(node));
    report.exit = Exit::ok;
    report.next.clear();
  }
  report.changed = !report.notes.empty();
  if (report.exit == Exit::ok) report.headline = report.changed ? "Recovery is complete." : "Nothing to recover.";
  return report;
}

Strings require_recovered(NodeAccess& node) {
  const ChangeReport report = recover(node);
  if (report.exit == Exit::ok) return report.notes;
  throw Error(Exit::needs_person,
              fmt::format("{} {}", report.headline, join(mapped(report.problems, &Problem::sentence), "; ")),
              report.next);
}

void require_nothing_unfinished(const NodeAccess& node) {
  node.require_unlocked();
  const Journal* journal = node.journal_if_any();
  if (journal == nullptr || journal->find_ids(kInterrupted).empty()) return;
  throw Error(Exit::refused, "an earlier change is unfinished, so any plan would be wrong", "nictune recover");
}

Problems unfinished_business(const Context& context, const Journal& journal) {
  Problems open;
  for (const EntryId id :
       journal.find_ids({.statuses = {Status::started, Status::stuck, Status::pending, Status::partly_undone}})) {
    const Entry entry = journal.get_brief(id).value_or(Entry());
    const Seconds left = entry.status == Status::pending ? time_left(context.root, entry) : Seconds(0);
    const std::string what =
        fmt::format("entry {} ({}, by {}) is {}", id, entry.summary, entry.actor.who(), name_of(entry.status));
    if (left > Seconds(0)) {
      open.push_back({"", fmt::format("{}, and is undone in {}", what, format_duration(left)), "nictune confirm"});
    } else {
      open.push_back(
          {"", what,
           entry.status == Status::partly_undone ? fmt::format("nictune rollback {}", id) : "nictune recover"});
    }
  }
  return open;
}

bool recovery_is_due(const Context& context, const Journal& journal) {
  const auto pending = pending_entry(journal);
  return !journal.find_ids(kInterrupted).empty() || (pending && time_left(context.root, *pending) == Seconds(0));
}

}  // namespace nictune
