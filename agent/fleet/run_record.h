// A fleet run in the head's journal. Its status is the decision: started is none yet, pending waits for
// `fleet confirm`, applied is commit, undone is rollback, and failed is another head's run that no node knew.
#pragma once

#include "agent/change/apply.h"
#include "agent/fleet/fleet.h"

namespace nictune {

using NodeSet = std::set<std::string>;

// Those that may have been told to apply.
NodeSet touched_nodes(const Entry& run);
// Those that a committed run should reach: also the ones that were down.
NodeSet member_nodes(const Entry& run);

// An empty id is the last run. One that has failed does not count, or a mistyped id would hide the last run.
std::optional<Entry> find_run(const Journal& journal, const std::string& id);

// Holds the run's lock, so that no second command works on it.
class RunRecord {
 public:
  // Journals a new run together with its nodes' plans.
  RunRecord(const Context& context, Journal& journal, Entry entry, Entries& plans);
  // Nothing if the head has no such run.
  static std::optional<RunRecord> open(const Context& context, Journal& journal, const std::string& id);

  const Entry& entry() const { return entry_; }
  ApplyRequest request() const { return entry_.details.value("apply", Json::object()); }
  Fleet fleet() const;

  void decide(Status decision, const std::string& why, Json details = Json::object());
  // Before any of them is told to write.
  void note_touched(const Strings& nodes, Entries plans = {});
  // Of the nodes that the decision concerns, those not yet known to follow it.
  NodeSet mixed_nodes() const;
  void note_mixed(const NodeSet& nodes);

  // Those for which the run's --after command is still due.
  Strings drained_nodes() const;
  void note_drained(const Strings& nodes);

  // Newest first; `wanted` sees each without its changes.
  Entries node_plans(const std::function<bool(const Entry&)>& wanted) const;

 private:
  RunRecord(const Context& context, Journal& journal, const std::string& id);

  const Context& context_;
  Journal& journal_;
  Descriptor lock_;
  Entry entry_;
};

// The plans of those nodes that have one; every node's answer goes to `groups`.
struct Planning {
  Entries plans;
  Strings silent;
  Strings refused;
  std::string advice;  // of the first that refused
};
Planning plan_on_nodes(const Fleet& fleet, const Strings& nodes, const ApplyRequest& request, bool dry_run,
                       NodeGroups& groups);

}  // namespace nictune
