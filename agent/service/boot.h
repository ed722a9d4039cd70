// What the agent does about a reboot.
#pragma once

#include "agent/change/report.h"
#include "agent/node/access.h"

namespace nictune {

// Journals, once for each boot, whether flash values that an earlier boot staged have become current.
std::optional<std::string> record_staged_values(NodeAccess& node, const Observation& seen, const Ports& ports);

// The desired live and QoS values that are missing because of the boot, and not because somebody has changed them
// since. `flash` holds the ports' Current values. What it observed is left in `seen`.
State lost_at_boot(NodeAccess& node, const Ports& ports, const State& flash, Observation& seen);

// Never writes flash, and never drops the link of a port in use.
ChangeReport restore_after_boot(NodeAccess& node, const Ports& ports, const State& flash);

}  // namespace nictune
