// What a technician does to cards. A card that returns to the bus starts cold; the rest of the node runs on.
#pragma once
#include "tests/rig/node/node.h"

namespace rig {

void remove_card(const Node& node, const Slot& slot);
void insert_card(const Node& node, const Slot& slot);

// A new card of the same model: new GUIDs, the factory's settings, no faults.
void replace_card(const Node& node, const Slot& slot);

// GUIDs, flash, faults and logs go with the cards; addresses and names stay with the slots.
void swap_cards(const Node& node, const Slot& one, const Slot& other);

// With no slot named, every card.
void upgrade_firmware(const Node& node, const std::string& version, const Buses& only);

}  // namespace rig
