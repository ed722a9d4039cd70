// The text form of each command's value.
#pragma once

#include "agent/change/report.h"
#include "agent/checkup/check.h"
#include "agent/cli/text/page.h"
#include "agent/fleet/measure.h"
#include "agent/fleet/survey.h"
#include "agent/inspect/blame.h"
#include "agent/inspect/diff.h"
#include "agent/inspect/status.h"
#include "agent/trial/trial.h"

namespace nictune {

void show(Page& page, const NodeStatus& status);
void show(Page& page, const Comparison& comparison);
void show(Page& page, const CheckReport& report);
void show(Page& page, const Diagnosis& diagnosis);
void show(Page& page, const FleetDiagnosis& result);
void show(Page& page, const TrialReport& report);
void show(Page& page, const std::vector<Blame>& lines);
void show(Page& page, const Entry& entry);
void show(Page& page, const FleetHistory& history);
void show(Page& page, const std::vector<NodeGroup>& groups);

// These leave out the headline, which ends the command's output.
void show(Page& page, const FleetReport& report);
void show(Page& page, const ChangeReport& report);
void show_plan(Page& page, const ChangeReport& report);
void show_aftermath(Page& page, const ChangeReport& report);

// Alike ports and layers fold. The titles are those of `before` and `after`.
void show_changes(Page& page, const Changes& changes, const Ports& ports, const std::string& before,
                  const std::string& after);
void show_findings(Page& page, const Findings& findings, std::size_t indent);
void show_history_row(Page& page, const std::string& id, const HistoryRow& row);

}  // namespace nictune
