// From what is wanted and what was observed to a list of changes. Nothing here touches the node.
#pragma once

#include "agent/node/desired.h"

namespace nictune {

enum class Scope { both, live_only, next_boot_only };
NLOHMANN_JSON_SERIALIZE_ENUM(Scope, {{Scope::both, "both"},
                                     {Scope::live_only, "live-only"},
                                     {Scope::next_boot_only, "next-boot-only"}})

struct Plan {
  Changes changes;
  Obstacles obstacles;  // if there is one, the plan must not run
  Strings notes;
};

State within_scope(const State& wanted, Scope scope);

// Reads all of a port's knobs, as the gate and the check around a flash write need them, and the QoS in `slots`.
Query query_around(const State& slots);

// `wanted` is within its scope already.
Plan plan_hardware(const State& wanted, const Observation& seen, const Ports& ports, Scope scope);

// How the desired state moves. `restores` is for an apply of the desired state itself.
Changes plan_desires(const State& wanted, const Observation& seen, const Desired& desired, Scope scope, bool restores);

// The old values of all that `changes` may disturb.
State snapshot_for(const Changes& changes, const Observation& seen, const Ports& ports);

// Says which changes of flash will show only after a reboot.
Strings staging_notes(const Changes& changes, const Observation& seen, const Ports& ports);

}  // namespace nictune
