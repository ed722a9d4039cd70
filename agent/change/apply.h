#pragma once

#include "agent/change/plan.h"
#include "agent/change/report.h"

namespace nictune {

struct ApplyRequest {
  std::optional<Profile> profile;  // nothing: the desired state
  Scope scope = Scope::both;
  std::string reason;
  std::string override_reason;
  std::optional<Seconds> confirm_within;
  bool disrupt = false;
  std::string expected_digest;  // refuse if the plan is no longer the one that was shown

  std::string run;
  Seconds asked_at{};  // by the wall clock of whoever asked, to order runs
  std::optional<SharedEvidence> shared_evidence;
  bool cites_run = false;  // the run has passed the gate, and this node is joining it late

  NICTUNE_JSON(ApplyRequest, profile, scope, reason, override_reason, confirm_within, disrupt, expected_digest, run,
               asked_at, shared_evidence, cites_run)
};

// The plan and the gate's answer. It writes to no NIC.
ChangeReport rehearse_apply(NodeAccess& node, const ApplyRequest& request);

// The same for a writer, who first recovers and afterwards journals a refusal.
ChangeReport preview_apply(NodeAccess& node, const ApplyRequest& request);

ChangeReport apply(NodeAccess& node, const ApplyRequest& request);

// Sets live and QoS values with no gate and no change to the desired state: a trial's step, or a restore at boot.
ChangeReport set_running_values(NodeAccess& node, Entry entry, const State& wanted, const Observation& seen,
                                std::optional<Seconds> confirm_within);

}  // namespace nictune
