#pragma once

#include "agent/fabric/switch.h"

namespace nictune {

// The checklist of one port, with `where` empty and the commands not yet addressed.
Findings check_switch_port(const SwitchModel& model, const SwitchPort& port, const Standard& standard,
                           const SwitchOptions& options);

}  // namespace nictune
