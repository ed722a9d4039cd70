// Measures candidates against the present settings, on one node or on a fleet: the steps are the same.
#pragma once

#include "agent/fleet/fleet.h"
#include "agent/trial/statistics.h"
#include "profiles/profile.h"

namespace nictune {

struct TrialRequest {
  Strings nodes;  // empty: this node
  std::vector<Profile> candidates;
  Strings command;
  std::size_t rounds = 6;
  Seconds timeout{600};  // for one run of the command
  std::optional<std::uint32_t> seed;
  std::string save_as;
};

struct TrialReport {
  std::string run;
  std::string nodes;
  std::size_t rounds = 0;
  std::uint32_t seed = 0;
  double confidence = kConfidence;
  std::vector<ArmResult> arms;  // the baseline, and then the candidates
  std::optional<std::string> winner;
  std::string saved;
  Strings notes;
  std::string next;

  NICTUNE_JSON(TrialReport, run, nodes, rounds, seed, confidence, arms, winner, saved, notes, next)
};

// However it ends, the first settings come back.
TrialReport run_trial(const Context& context, const TrialRequest& request);

// "rp_time_reset=50,100,200" as three candidates. Several sweeps give every combination.
std::vector<Profile> sweep_candidates(const Strings& sweeps);

}  // namespace nictune
