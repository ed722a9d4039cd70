// The values that a NIC runs now: the upstream driver's debugfs files, or OFED's sysfs files.
#pragma once

#include "knobs/observation.h"

namespace nictune {

Observation read_live(const Root& root, const Port& port, const Settings& settings);

// Neither driver checks what it is given: read back.
std::optional<Obstacle> write_live(const Root& root, const Port& port, const State& values);

// Whether DCQCN runs on a priority, where OFED's files say. Nothing if there are none, or the query failed.
std::optional<bool> live_ecn_enabled(const Root& root, const Port& port, int priority);

}  // namespace nictune
