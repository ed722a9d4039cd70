// The host's QoS: the MTU through sysfs, DSCP and PFC through iproute2's dcb.
#pragma once

#include <variant>

#include "knobs/observation.h"
#include "knobs/tools.h"

namespace nictune {

// What `dcb -j OBJECT show` prints for the port.
std::variant<Json, Obstacle> read_dcb(const Tools& tools, const Port& port, const std::string& object);

// A DSCP with no entry reads as kUnset.
Observation read_qos(const Tools& tools, const Port& port, const Settings& settings);

// dcb can exit 0 after a failed write: read back. `now` holds the present values of the same slots.
std::optional<Obstacle> write_qos(const Tools& tools, const Port& port, const State& values, const State& now);

// Why the port's link must not drop now, if anything uses it or that cannot be told.
std::optional<std::string> port_in_use(const Tools& tools, const Port& port);

}  // namespace nictune
