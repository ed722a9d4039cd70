// A fleet's apply: plan everywhere, then a canary and growing waves under the nodes' timers, then one decision.
#pragma once

#include "agent/fleet/run_record.h"

namespace nictune {

struct RolloutRequest {
  Strings nodes;
  ApplyRequest apply;  // its confirm_within leaves the decision to `fleet confirm`
  std::string waves = "1,10%,100%";
  std::size_t max_failed = 0;
  bool skip_failed = false;
  bool dry_run = false;
  std::string evidence_run;
  // The operator's shell commands; each gets NICTUNE_NODES and NICTUNE_RUN.
  std::string before;
  std::string health;
  std::string after;
};

// `approve` sees the plan before anything changes, and may throw.
FleetReport roll_out(const Context& context, RolloutRequest request,
                     const std::function<void(const FleetReport&)>& approve);

// "1,10%,100%" as the number of nodes done after each wave. The last is always all of them.
std::vector<std::size_t> wave_ends(const std::string& waves, std::size_t nodes);

}  // namespace nictune
