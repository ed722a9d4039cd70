// From journal entries to the changes that undo them. Nothing here touches the node.
#pragma once

#include "journal/entry.h"

namespace nictune {

struct UndoWish {
  Value target = kUnset;
  std::vector<Value> expected;  // what the slot may hold without a conflict
  bool follows_flash = false;   // a live value after a reboot: Current is no conflict, and no live path no obstacle
  bool was_reset = false;       // QoS after a reboot: anything unexpected is left alone
};
using UndoWishes = std::map<Slot, UndoWish>;

// `entries` is newest first. External changes among them set targets too, but always conflict.
UndoWishes undo_wishes(const Entries& entries, const std::string& boot_id);

struct UndoPlan {
  Changes changes;
  Changes conflicts;  // among `changes`: somebody has changed the value since
  Obstacles obstacles;
  Changes blocked;  // not among `changes`, because of an obstacle
};
// Wishes for hardware that is not in `seen` at all, as on a port that has left, are passed over.
UndoPlan plan_undo(const UndoWishes& wishes, const Observation& seen, const State& desires);

}  // namespace nictune
