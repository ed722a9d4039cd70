// Bringing nodes in line with a run's decision. Each of these can be interrupted and repeated.
#pragma once

#include "agent/change/undo.h"
#include "agent/fleet/run_record.h"

namespace nictune {

// Confirms on `nodes`, and applies again where the run is missing, but for those in `given_up`.
FleetReport converge_on_commit(RunRecord& run, const Strings& nodes, const NodeSet& given_up, bool disrupt,
                               NodeGroups& groups);
FleetReport converge_on_rollback(RunRecord& run, const Strings& nodes, UndoOptions options, NodeGroups& groups);

// If only nodes that were skipped by name are missing, the run has done all that was asked of it.
void excuse_skipped_nodes(const RunRecord& run, FleetReport& report);

struct RunChoice {
  std::string run;  // empty: the last
  Strings nodes;    // empty: the run's own
  UndoOptions options;
};
FleetReport fleet_confirm(const Context& context, const RunChoice& choice);
FleetReport fleet_resume(const Context& context, const RunChoice& choice);
FleetReport fleet_rollback(const Context& context, const RunChoice& choice);

}  // namespace nictune
