#include "agent/change/undo_plan.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// Called for a slot's changes from the oldest on: the first sets the target, the last what is expected.
void add_wish(UndoWishes& wishes, const Slot& slot, const Change& change, const Entry& entry, bool is_this_boot) {
  UndoWish& wish = wishes.try_emplace(slot, UndoWish{change.before}).first->second;
  wish.expected = entry.kind == Kind::external ? std::vector<Value>() : std::vector{change.after};
  if (entry.status == Status::abandoned) wish.expected.push_back(change.before);
  wish.follows_flash = slot.layer == Layer::live && !is_this_boot;
  wish.was_reset = slot.layer == Layer::qos && !is_this_boot;
}

}  // namespace

UndoWishes undo_wishes(const Entries& entries, const std::string& boot_id) {
  UndoWishes wishes;
  for (const Entry& entry : Entries(entries.rbegin(), entries.rend())) {
    const bool is_this_boot = entry.boot_id == boot_id;
    for (const Change& change : entry.changes) {
      if (change.setting->role == Role::reported || change.setting->role == Role::card_mode) continue;
      if (!is_this_boot && (change.layer == Layer::live || change.layer == Layer::desired_live)) continue;
      add_wish(wishes, change.slot(), change, entry, is_this_boot);
      if (!is_this_boot && change.layer == Layer::next_boot) {
        add_wish(wishes, change.slot().in(Layer::live), change, entry, false);
      }
    }
  }
  return wishes;
}

UndoPlan plan_undo(const UndoWishes& wishes, const Observation& seen, const State& desires) {
  UndoPlan plan;
  for (const auto& [slot, wish] : wishes) {
    const auto found = is_hardware(slot.layer) ? lookup(seen.values, slot) : lookup(desires, slot).value_or(kUnset);
    if (found == wish.target) continue;
    auto obstacle = lookup(found ? seen.read_only : seen.unknown, slot);
    if (!found && !obstacle && !wish.follows_flash) obstacle = lookup(seen.absent, slot);
    if (obstacle) {
      plan.obstacles[slot] = *obstacle;
      plan.blocked.push_back(change_of(slot, found.value_or(kUnknown), wish.target));
    }
    if (!found || obstacle) continue;
    const bool is_expected = !is_hardware(slot.layer) || includes(wish.expected, *found) ||
                             (wish.follows_flash && found == lookup(seen.values, slot.in(Layer::current)));
    if (!is_expected && wish.was_reset) continue;
    plan.changes.push_back(change_of(slot, *found, wish.target));
    if (!is_expected) plan.conflicts.push_back(plan.changes.back());
  }
  return plan;
}

}  // namespace nictune
