// The bring-up checklist.
#pragma once

#include "agent/fabric/chain.h"
#include "agent/node/access.h"
#include "profiles/profile.h"

namespace nictune {

struct CheckRequest {
  std::optional<Profile> profile;  // nothing: the node's own fabric profile, or else lossless
  std::string profile_argument;    // as the operator typed it
  std::optional<SwitchModel> switch_model;
  SwitchOptions switch_options;
};

struct CheckReport {
  std::string profile;
  Findings findings;
  std::vector<Chain> chains;
  Findings summary;  // RoCE version, state, PFC, ECN, DSCP, MTU with GID
  Grade grade = Grade::unknown;

  NICTUNE_JSON(CheckReport, profile, findings, chains, summary, grade)
};

CheckReport check_node(NodeAccess& node, const CheckRequest& request);

// The chains alone, for a diagnosis.
std::vector<Chain> follow_chains(NodeAccess& node, const SwitchModel& model, const SwitchOptions& options);

}  // namespace nictune
