// The fleet's read-only commands.
#pragma once

#include "agent/fleet/fleet.h"
#include "agent/inspect/history.h"

namespace nictune {

// `step` is status, diff or check. Exit 1 if a node is silent, or has a fact that does not pass.
FleetReport survey(const Fleet& fleet, const Strings& nodes, const std::string& step, const Json& arguments);

struct FleetHistory {
  std::vector<HistoryRow> rows;  // newest first
  std::vector<NodeGroup> silent;

  NICTUNE_JSON(FleetHistory, rows, silent)
};

// From the nodes' own journals, and from the head's for nodes that are silent or have lost theirs.
// With no nodes, those of the head's runs.
FleetHistory fleet_history(const Fleet& fleet, Strings nodes, const HistoryRequest& request);

}  // namespace nictune
