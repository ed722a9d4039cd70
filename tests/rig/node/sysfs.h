// What the kernel shows of a card while it is on the bus.
#pragma once
#include "tests/rig/node/node.h"

namespace rig {

// The card's identity comes from its firmware folder, and the names from its slot.
void attach_card(const Node& node, const Slot& slot, Constants& constants);
void detach_card(const Node& node, const Slot& slot);

}  // namespace rig
