// The files through which a driver shows the values that a port runs with.
#pragma once
#include "tests/rig/node/flash.h"
#include "tests/rig/node/knobs.h"
#include "tests/rig/node/node.h"

namespace rig {

// Nothing if this function's driver has no file for the knob.
std::optional<fs::path> live_file(const Node& node, const Function& function, const Knob& knob);

// The knobs' files and the driver's switches beside them.
std::vector<fs::path> live_files(const Node& node, const Function& function);

// Gives every live file the value that firmware loaded at boot.
void reset_live_files(const Node& node, const Slot& slot, const FlashLayout& layout);

}  // namespace rig
