// Starting and stopping a node.
#pragma once
#include "tests/rig/node/flash.h"
#include "tests/rig/node/node.h"

namespace rig {

// A card's driver loads: the semaphore is free, live values follow the current settings, and QoS is the boot's.
void start_card(const Node& node, const Slot& slot, const FlashLayout& layout, Constants& constants);
void renew_boot_id(const Node& node);

// Loads the next-boot settings and loses all that a boot loses. It touches no process.
void boot(const Node& node);

// Kills the node's processes, as a power cut would, and boots it.
void reboot(const Node& node);

// A reboot into a fresh system image: the journal is gone, while flash and etc/ stay.
void reimage(const Node& node);

}  // namespace rig
