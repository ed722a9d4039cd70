// What a node should look like: by a profile, or by all that operators have applied.
#pragma once

#include "agent/node/access.h"
#include "profiles/profile.h"

namespace nictune {

// In the layers `desired` and `desired_live`.
struct Desired {
  State journaled;
  State effective;  // also what a new card inherits from the slot's last, or else the configured profile's values
  bool is_from_config = false;
  bool was_ever_set = false;
};
State journaled_desires(const Context& context, const Journal& journal);
Desired desired_state(const NodeAccess& node);

// The values that hardware should have: next boot, live and QoS. A value may be kFactoryDefault.
State wanted_by(const Profile& profile, const Ports& ports);
State wanted_by(const Desired& desired, const Ports& ports);
// Throws if the profile has a value for a port number that none of the cards has.
void require_port_numbers(const Profile& profile, const Ports& ports);

bool asks_for_defaults(const State& wanted);
// Puts each card's own value for kFactoryDefault, and drops such knobs as its firmware lacks.
State resolve_defaults(const State& wanted, const Observation& seen);

// How many ports nictune would choose by itself; 0 if it would not.
std::size_t unnamed_port_count(const NodeAccess& node);
// A NIC that has vanished must not pass for one that matches.
std::optional<Problem> count_mismatch(const NodeAccess& node, const Selection& selection);

}  // namespace nictune
