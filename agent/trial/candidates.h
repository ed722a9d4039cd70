#pragma once

#include "agent/trial/trial.h"

namespace nictune {

// Throws if the candidates cannot be told apart or set no knob, or if the winner could not be saved.
void require_usable(const Context& context, const TrialRequest& request);

// Writes the winner as a profile that records the measurement, and returns the file.
Path save_winner(const Context& context, const TrialRequest& request, const TrialReport& report, std::size_t arm);

// The arguments that make `apply` set the candidate's knobs.
std::string apply_arguments(const Profile& candidate);

}  // namespace nictune
