#include "agent/change/rollback.h"

#include "agent/change/recovery.h"
#include "agent/change/refusal.h"
#include "agent/change/timer.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

const std::vector<Kind> kOwnChanges{Kind::apply, Kind::rollback, Kind::revert, Kind::trial_step};

std::string entry_title(const Entry& entry) { return fmt::format("entry {} ({})", entry.id, entry.summary); }

Entry entry_or_error(const Journal* journal, EntryId id) {
  auto entry = journal == nullptr ? std::nullopt : journal->get(id);
  if (!entry) throw Error(Exit::usage, fmt::format("the journal has no entry {}", id), "nictune history");
  return *entry;
}

ChangeReport already_undone(const Journal& journal, const Entry& entry) {
  const Outcome& last = entry.outcomes.back();
  ChangeReport report{.headline = fmt::format(
                          "Nothing to do: {} {}.", entry_title(entry),
                          entry.status == Status::failed
                              ? "failed, and left every value as it was"
                              : fmt::format("was undone at {} UTC by {}", last.time.to_minute(), last.actor.who()))};
  if (const auto older = journal.newest({.kinds = {Kind::apply}, .statuses = {Status::applied}, .before = entry.id})) {
    report.notes.push_back(
        fmt::format("An older change needs its ID: nictune rollback {} undoes {}.", older->id, older->summary));
  }
  return report;
}

// What the agent put back after a boot belongs to the state before it, so restores are not undone.
Entries changes_after(const Journal& journal, EntryId id) {
  std::vector<Kind> kinds = kOwnChanges;
  kinds.push_back(Kind::external);
  return filtered(journal.find({.kinds = kinds, .after = id}),
                  [](const Entry& entry) { return entry.status != Status::failed; });
}

ChangeReport choose_and_undo(NodeAccess& node, const RollbackRequest& request) {
  const Journal* journal = node.journal_if_any();
  Undo job{.options = request.options, .back_to = request.back_to};
  if (request.back_to) {
    job.title = "everything after " + entry_title(entry_or_error(journal, *request.back_to));
    // Puts on record what others have changed unseen, which is as much a part of "after" as the rest.
    node.observe(node.context.select(node.present).ports, {tunable_knobs(), tunable_knobs()});
    job.entries = changes_after(*journal, *request.back_to);
    if (job.entries.empty()) {
      return {.headline = fmt::format("Nothing to do: nothing has changed since entry {}.", *request.back_to)};
    }
  } else {
    const auto entry = request.id           ? entry_or_error(journal, *request.id)
                       : journal == nullptr ? std::nullopt
                                            : journal->newest({.kinds = {Kind::apply}});
    if (!entry) return {.headline = "Nothing to do: this node's journal has no apply."};
    if (!includes(kOwnChanges, entry->kind)) {
      throw Error(Exit::usage,
                  fmt::format("entry {} is of the kind {}; only an apply or a rollback can be undone by its ID",
                              entry->id, name_of(entry->kind)),
                  "nictune history");
    }
    if (!is_in_force(entry->status)) return already_undone(*journal, *entry);
    job.title = entry_title(*entry);
    job.entries = {*entry};
  }
  return undo(node, job);
}

}  // namespace

ChangeReport roll_back(NodeAccess& node, const RollbackRequest& request) {
  if (request.options.dry_run) {
    require_nothing_unfinished(node);
    return choose_and_undo(node, request);
  }
  // An expired timer is left to this rollback, whose options may get it further than the timer got.
  ChangeReport recovery = recover(node, {.disrupt = request.options.disrupt, .leaves_timer = true});
  if (recovery.exit != Exit::ok) return recovery;
  Entry asked = node.context.new_entry(Kind::rollback, request.id ? fmt::format("of entry {}", *request.id) : "");
  asked.reason = request.options.reason;
  ChangeReport report = journal_any_refusal(node, asked, [&] { return choose_and_undo(node, request); });
  extend(report.notes, recovery.notes);
  node.needs_tending |= pending_entry(node.journal()).has_value();
  return report;
}

void confirm_entry(NodeAccess& node, Entry& pending) {
  node.journal().conclude(pending, node.context.outcome(Status::applied, "confirmed"));
  clear_deadline(node.context.root, pending.id);
}

ChangeReport confirm(NodeAccess& node) {
  require_recovered(node);
  return journal_any_refusal(node, node.context.new_entry(Kind::apply, "confirmation"), [&]() -> ChangeReport {
    auto last = node.journal().newest({.kinds = {Kind::apply}});
    if (!last || !last->details.contains("confirm_within") || last->status == Status::failed) {
      throw Error(Exit::refused, "no change is waiting to be confirmed", "nictune history");
    }
    if (last->status != Status::pending && last->status != Status::applied) {
      const Outcome& end = last->outcomes.back();
      throw Error(
          Exit::refused,
          fmt::format("too late: {} was undone at {} UTC ({})", entry_title(*last), end.time.to_minute(), end.note),
          "nictune history");
    }
    const bool was_pending = last->status == Status::pending;
    if (was_pending) confirm_entry(node, *last);
    return {.headline = fmt::format("{} {}.", was_pending ? "Confirmed" : "Already confirmed:", entry_title(*last)),
            .entry = last->id,
            .status = last->status,
            .changed = was_pending};
  });
}

}  // namespace nictune
