#include "agent/change/undo.h"

#include "agent/change/plan.h"
#include "agent/change/refusal.h"
#include "agent/change/timer.h"
#include "agent/change/transaction.h"
#include "agent/change/undo_plan.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

class Undoing {
 public:
  Undoing(NodeAccess& node, const Undo& request)
      : node_(node), request_(request), wishes_(undo_wishes(request.entries, node.context.root.boot_id())) {}

  ChangeReport run() {
    find_ports();
    plan_changes();
    if (report_.exit != Exit::ok) return report_;
    hold_back_disruptions();
    extend(report_.notes, staging_notes(report_.changes, seen_, report_.ports));
    if (!request_.options.dry_run) return execute();
    report_.changed = !report_.changes.empty();
    report_.headline = fmt::format("This is the plan to roll back {}; nothing has changed.", request_.title);
    return report_;
  }

 private:
  std::string command(const std::string& option) const {
    if (!request_.options.run.empty() && request_.kind == Kind::rollback) return "nictune fleet rollback" + option;
    return fmt::format("nictune rollback {}{}{}", request_.back_to ? "--to " : "",
                       request_.back_to.value_or(request_.entries.front().id), option);
  }

  void find_ports() {
    Ports journaled;
    for (const Entry& entry : request_.entries) extend(journaled, entry.ports);
    const Ports present = with_mst_names(node_.context.root, node_.present, journaled);
    for (const Port& port : journaled) {
      const auto wishes = filtered(wishes_, [&](const auto& item) { return item.first.port == port.id; });
      if (wishes.empty() || find_port(report_.ports, port.id) != nullptr) continue;
      const Port* now = find_port(present, port.id);
      report_.ports.push_back(now == nullptr ? port : *now);
      if (now != nullptr) {
        reachable_.push_back(*now);
      } else if (const Port* heir = replacement_for(port, present)) {
        report_.notes.push_back(fmt::format("{} has been replaced; the old card ({}) keeps the values in its flash.",
                                            port.name, port.id.text()));
        undo_inheritance(*heir, wishes);
      } else {
        leave_missing(port, wishes);
      }
    }
  }

  // The agent gives a new card its slot's live values, and those go back too.
  void undo_inheritance(const Port& heir, const UndoWishes& of_old_port) {
    const Entries restores = node_.journal().find(
        {.kinds = {Kind::restore}, .statuses = {Status::applied}, .devices = {heir.id.text()}, .limit = 1});
    for (const auto& [slot, wish] : undo_wishes(restores, node_.context.root.boot_id())) {
      const auto inherited = lookup(of_old_port, {of_old_port.begin()->first.port, Layer::desired, slot.setting});
      if (slot.port != heir.id || !inherited) continue;
      wishes_.emplace(slot,
                      UndoWish{inherited->target >= 0 ? inherited->target : wish.target, wish.expected, true, true});
    }
    if (restores.empty() || find_port(reachable_, heir.id) != nullptr) return;
    reachable_.push_back(heir);
    report_.ports.push_back(heir);
  }

  void leave_missing(const Port& port, const UndoWishes& wishes) {
    const std::size_t before = report_.remainder.size();
    for (const auto& [slot, wish] : wishes) {
      if (slot.layer == Layer::next_boot) report_.remainder.push_back(change_of(slot, kUnknown, wish.target));
    }
    if (report_.remainder.size() == before) return;
    report_.problems.push_back(
        {port.name,
         fmt::format("the port ({}) has left this node. Repeat the rollback when it is back", port.id.text()),
         command("")});
  }

  void plan_changes() {
    State targets;
    for (const auto& [slot, wish] : wishes_) {
      if (is_hardware(slot.layer)) targets[slot] = wish.target;
    }
    const State desires = journaled_desires(node_.context, node_.journal());
    Query query = query_around(targets);
    UndoPlan plan = plan_undo(wishes_, seen_ = node_.observe(reachable_, query), desires);
    if (std::ranges::any_of(plan.conflicts,
                            [&](const Change& change) { return wishes_.at(change.slot()).follows_flash; })) {
      query.columns = Columns::all;  // slower, so only when Current may explain a live value
      plan = plan_undo(wishes_, seen_ = node_.observe(reachable_, query), desires);
    }
    report_.changes = plan.changes;
    if (!plan.obstacles.empty() && !request_.options.force) {
      const Error blocked = blocked_by(plan.obstacles, reachable_);
      refuse(report_,
             {blocked.exit(), fmt::format("{}. With --force, the rest is restored", blocked.what()), blocked.next()});
      return;
    }
    leave(plan.blocked, plan.obstacles);
    settle_conflicts(plan.conflicts);
  }

  void settle_conflicts(const Changes& conflicts) {
    if (conflicts.empty()) return;
    Groups<std::string, std::string> ports_by_value;
    for (const Change& change : conflicts) {
      ports_by_value.add(
          fmt::format("{} ({}) to {}", change.setting->name, layer_label(change.layer), value_label(change.before)),
          port_name(report_.ports, change.port));
    }
    Strings parts;
    for (const auto& [value, names] : ports_by_value) parts.push_back(value + " on " + fold_names(names));
    const std::string what = "has since changed " + join(parts);
    if (request_.options.force) {
      report_.notes.push_back("Forced, although somebody " + what + ".");
    } else if (request_.kind != Kind::rollback) {
      report_.notes.push_back("Somebody " + what + "; that is left as it is.");
      std::erase_if(report_.changes, [&](const Change& change) { return includes(conflicts, change); });
    } else {
      refuse(report_, {Exit::refused, "somebody " + what + " (nictune blame says who)", command(" --force")});
    }
  }

  void hold_back_disruptions() {
    if (request_.options.disrupt) return;
    const Obstacles busy = disruptions(node_.tools, reachable_, report_.changes, command(" --disrupt"));
    const auto waits = [&](const Change& change) { return busy.contains(change.slot()); };
    leave(filtered(report_.changes, waits), busy);
    std::erase_if(report_.changes, waits);
  }

  void leave(const Changes& changes, const Obstacles& why) {
    extend(report_.remainder, changes);
    extend(report_.problems, summarize(why, report_.ports));
  }

  // Undoing a rollback puts what that undid back in force, and so on down.
  void mark(EntryId id, Status status) {
    Entry entry = node_.journal().get_brief(id).value();
    if (entry.status == status) return;
    const std::string how = status == Status::applied         ? "back in force after a rollback of its rollback"
                            : request_.kind == Kind::rollback ? "rolled back"
                                                              : request_.options.reason;
    node_.journal().conclude(entry, node_.context.outcome(status, how));
    for (const EntryId below : entry.undoes) {
      if (below <= request_.back_to.value_or(below)) {
        mark(below, status == Status::applied ? Status::undone : Status::applied);
      }
    }
  }

  ChangeReport execute() {
    Entry entry = node_.context.new_entry(request_.kind, request_.title);
    entry.reason = request_.options.reason;
    entry.run = request_.options.run;
    entry.ports = report_.ports;
    entry.changes = report_.changes;
    entry.details.update(
        {{"notes", report_.notes}, {"force", request_.options.force}, {"disrupt", request_.options.disrupt}});
    for (const Entry& undone : request_.entries) {
      if (undone.id != 0 && is_in_force(undone.status)) entry.undoes.push_back(undone.id);
    }
    const Status fate = report_.remainder.empty() ? Status::undone : Status::partly_undone;
    ChangeReport report =
        run_transaction(node_, {.entry = entry,
                                .seen = seen_,
                                .success = {.problems = report_.problems, .remainder = report_.remainder},
                                .on_success = [&] {
                                  for (const EntryId id : entry.undoes) mark(id, fate);
                                }});
    for (const EntryId id : report.status == Status::applied ? entry.undoes : std::vector<EntryId>()) {
      clear_deadline(node_.context.root, id);
    }
    return report;
  }

  NodeAccess& node_;
  const Undo& request_;
  UndoWishes wishes_;
  Ports reachable_;
  Observation seen_;
  ChangeReport report_;
};

}  // namespace

ChangeReport undo(NodeAccess& node, const Undo& request) {
  const auto pending = pending_entry(node.journal());
  if (pending && !includes(mapped(request.entries, &Entry::id), pending->id)) {
    require_nothing_pending(node.context, node.journal());
  }
  return Undoing(node, request).run();
}

bool is_in_force(Status status) {
  return includes(std::array{Status::applied, Status::pending, Status::partly_undone, Status::abandoned}, status);
}

}  // namespace nictune
