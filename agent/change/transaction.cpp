#include "agent/change/transaction.h"

#include "agent/change/plan.h"
#include "agent/change/timer.h"
#include "agent/node/seen.h"
#include "knobs/base/parallel.h"
#include "knobs/base/ranges.h"
#include "knobs/qos.h"

namespace nictune {
namespace {

bool writes_flash(const Entry& entry) { return includes(mapped(entry.changes, &Change::layer), Layer::next_boot); }

void journal_intent(NodeAccess& node, Transaction& transaction) {
  Entry& entry = transaction.entry;
  entry.status = Status::started;
  entry.snapshot = snapshot_for(entry.changes, transaction.seen, entry.ports);
  entry.details["job"] = node.job_token;
  if (writes_flash(entry)) entry.details["tool"] = flash_tool_version(node.tools);
  if (transaction.confirm_within) entry.details["confirm_within"] = *transaction.confirm_within;
  const bool has_a_waiting_caller = entry.kind == Kind::apply || (entry.kind == Kind::rollback && entry.run.empty());
  if (has_a_waiting_caller && node.is_cancelled()) {
    throw Error(Exit::failed, "interrupted before the first write; nothing has changed", "nictune status");
  }
  node.journal().append(entry);
}

void journal_success(NodeAccess& node, Transaction& transaction, const Driver& driver) {
  Outcome outcome = transaction.success;
  outcome.status = transaction.confirm_within ? Status::pending : Status::applied;
  outcome.note = "written and verified";
  outcome.actor = node.context.actor;
  if (driver.wants_power_cycle()) outcome.details["wants_power_cycle"] = true;
  if (transaction.confirm_within) {
    set_deadline(node.context.root, transaction.entry.id, *transaction.confirm_within);
    node.needs_tending = true;
  }
  Entry concluded = transaction.entry;
  node.journal().atomically([&] {
    node.journal().conclude(concluded, outcome);
    remember_own_changes(node.context, node.journal(), driver.seen());
    if (transaction.on_success) transaction.on_success();
  });
  transaction.entry = concluded;
}

}  // namespace

ChangeReport run_transaction(NodeAccess& node, Transaction transaction) {
  journal_intent(node, transaction);
  Entry& entry = transaction.entry;
  State target = entry.snapshot;
  for (const Change& change : hardware_only(entry.changes)) target[change.slot()] = change.after;

  const Ports ports = with_mst_names(node.context.root, node.present, entry.ports);
  Driver driver(node.tools, ports, transaction.seen, node.context.progress);
  Outcome failure = node.context.outcome(Status::failed, "a write did not take");
  try {
    if (driver.advance(target)) {
      journal_success(node, transaction, driver);
      return report_of(entry);
    }
    go_back(node, entry, driver, entry.snapshot, failure);
  } catch (const std::exception& error) {
    // Recovery undoes a change whose outcome the journal lacks, so it must not stand now either.
    // What this driver saw may be out of date.
    Driver fresh(node.tools, ports, {}, node.context.progress);
    failure.note = "the work could not be finished";
    failure.problems = {{"", error.what(), "df -h " + shell_word(node.context.journal_path().parent_path().string())}};
    go_back(node, entry, driver.has_overdue_tool() ? driver : fresh, entry.snapshot, failure);
  }
  return report_of(entry);
}

void go_back(NodeAccess& node, Entry& entry, Driver& driver, const State& target, Outcome outcome) {
  node.context.progress("restoring the old values");
  extend(outcome.remainder, driver.restore(target));
  extend(outcome.problems, driver.failures());
  // A tool that still runs may yet write.
  outcome.status = outcome.remainder.empty() && !driver.has_overdue_tool() ? Status::failed : Status::stuck;
  if (driver.has_overdue_tool()) outcome.details["tool_overdue"] = node.needs_tending = true;
  const bool is_news = outcome.status != entry.status || outcome.remainder != entry.outcomes.back().remainder;
  Entry concluded = entry;
  try {
    node.journal().atomically([&] {
      if (is_news) node.journal().conclude(concluded, outcome);
      remember_own_changes(node.context, node.journal(), driver.seen());
    });
  } catch (const Error& error) {  // the hardware is what counts; the next recovery closes the entry
    outcome.problems.push_back({"", error.what(), error.next()});
  }
  entry.status = outcome.status;
  entry.outcomes.push_back(outcome);
}

Obstacles disruptions(const Tools& tools, const Ports& ports, const Changes& changes, const std::string& next) {
  const Changes dropping =
      filtered(hardware_only(changes), [](const Change& change) { return drops_link(change.setting); });
  const Ports affected =
      filtered(ports, [&](const Port& port) { return includes(mapped(dropping, &Change::port), port.id); });
  const auto uses = in_parallel(affected, [&](const Port& port) { return port_in_use(tools, port); });
  Obstacles obstacles;
  for (std::size_t i = 0; i < affected.size(); ++i) {
    for (const Change& change : uses[i] ? dropping : Changes()) {
      if (change.port != affected[i].id) continue;
      obstacles[change.slot()] = {
          *uses[i] + ", and changing PFC or the MTU drops the link. Drain the node, or add --disrupt", next};
    }
  }
  return obstacles;
}

}  // namespace nictune
