// One pass of the agent: recover, put back what a reboot lost, look for drift, and write metrics.
#pragma once

#include "agent/diagnosis/traffic.h"
#include "agent/inspect/diff.h"

namespace nictune {

struct AgentReport {
  Exit exit = Exit::ok;
  Strings done;
  std::vector<Difference> drift;
  Strings pending_reboot;
  Problems problems;
  Problems unfinished;

  NICTUNE_JSON(AgentReport, exit, done, drift, pending_reboot, problems, unfinished)
};

// A failure becomes one of the report's problems, so that the metrics still get written.
AgentReport run_agent_pass(const Context& context);

}  // namespace nictune
