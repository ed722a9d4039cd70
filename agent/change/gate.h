// Whether the evidence allows a plan. Nothing here touches the node.
#pragma once

#include "agent/change/evidence.h"

namespace nictune {

struct GateDecision {
  bool open = true;
  std::string why;
  std::string next;  // when closed
  Direction direction = Direction::none;
  std::optional<Verdict> verdict;
  EntryId evidence = 0;
  std::string evidence_run;
  std::string overridden;  // the operator's reason for going on although it is closed
  Strings notes;

  NICTUNE_JSON(GateDecision, open, why, next, direction, verdict, evidence, evidence_run, overridden, notes)
};

// What the NICs run; where there is no live path, what flash holds.
State values_in_force(const Observation& seen);

// `evidence` is newest first.
GateDecision decide_gate(const Changes& changes, const Ports& ports, const State& running, const State& desired,
                         const std::vector<Measurement>& evidence);

}  // namespace nictune
