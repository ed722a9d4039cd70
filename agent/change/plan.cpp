#include "agent/change/plan.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

Setting cnp_priority() { return Setting::named("np_cnp_prio"); }
Setting cnp_priority_mode() { return Setting::named("np_cnp_prio_mode"); }

std::optional<Obstacle> why_unreadable(const Slot& slot, Value wanted, const Observation& seen) {
  if (auto obstacle = lookup(seen.unknown, slot)) return obstacle;
  return wanted == kFactoryDefault ? lookup(seen.unknown, slot.in(Layer::factory)) : std::nullopt;
}

}  // namespace

State within_scope(const State& wanted, Scope scope) {
  return filtered(wanted, [&](const auto& item) {
    return scope == Scope::both || (item.first.layer == Layer::next_boot) == (scope == Scope::next_boot_only);
  });
}

Query query_around(const State& slots) {
  Query query = query_for(slots);
  query.running.merge(settings_with({Role::knob, Role::companion}));
  if (asks_for_defaults(slots)) query.columns = Columns::all;
  if (!query.flash.empty() || asks_for_defaults(slots)) query.flash = tunable_knobs();
  return query;
}

Plan plan_hardware(const State& wanted, const Observation& seen, const Ports& ports, Scope scope) {
  Plan plan;
  for (const auto& [slot, value] : wanted) {
    const auto found = lookup(seen.values, slot);
    if (const auto obstacle = why_unreadable(slot, value, seen)) {
      plan.obstacles[slot] = *obstacle;
    } else if (!found) {
      if (scope == Scope::live_only) plan.obstacles[slot] = seen.absent.at(slot);
    } else if (*found != value) {
      plan.changes.push_back(change_of(slot, *found, value));
      if (const auto read_only = lookup(seen.read_only, slot)) plan.obstacles[slot] = *read_only;
      // The driver turns the mode off when the priority is written.
      const Slot mode{slot.port, Layer::live, cnp_priority_mode()};
      if (slot == Slot{slot.port, Layer::live, cnp_priority()} && lookup(seen.values, mode).value_or(0) != 0) {
        plan.changes.push_back(change_of(mode, seen.values.at(mode), 0));
      }
    }
  }
  // A flash write rewrites all of a port's knobs, so it cannot be checked unless all were read.
  for (const auto& [slot, obstacle] : seen.failed_reads()) {
    if (slot.layer == Layer::next_boot) plan.obstacles.emplace(slot, obstacle);
  }
  plan.notes = staging_notes(plan.changes, seen, ports);
  if (scope == Scope::next_boot_only && plan.notes.empty() && !plan.changes.empty()) {
    plan.notes.emplace_back("Staged: the NICs keep their live values until the next boot.");
  }
  return plan;
}

Changes plan_desires(const State& wanted, const Observation& seen, const Desired& desired, Scope scope, bool restores) {
  // The configured profile stops counting once the journal has lasting values, so it goes in with the first.
  State target = desired.is_from_config && scope != Scope::live_only ? desired.effective : State();
  for (const auto& [slot, value] : wanted) {
    const Slot for_now = slot.in(Layer::desired_live);
    if (restores) {
      if (scope != Scope::live_only && slot.layer != Layer::live && !desired.effective.contains(for_now)) {
        target[slot.in(Layer::desired)] = value;
      }
    } else if (scope == Scope::live_only) {
      target[for_now] = value;
    } else if (slot.layer != Layer::live) {
      target[slot.in(Layer::desired)] = value;
      // Until the reboot, a staged value leaves the old live one as the one that is wanted.
      const Value live = lookup(seen.values, slot.in(Layer::live)).value_or(value);
      target[for_now] = scope == Scope::next_boot_only && live != value ? live : kUnset;
    }
  }
  Changes changes;
  for (const auto& [slot, value] : target) {
    const Value before = lookup(desired.journaled, slot).value_or(kUnset);
    if (before != value) changes.push_back(change_of(slot, before, value));
  }
  return changes;
}

State snapshot_for(const Changes& changes, const Observation& seen, const Ports& ports) {
  std::set<std::string> flashed_cards;
  std::set<Slot> slots;
  for (const Change& change : hardware_only(changes)) {
    slots.insert(change.slot());
    if (change.layer == Layer::next_boot) flashed_cards.insert(find_port(ports, change.port)->card);
    if (change.layer == Layer::live && (change.setting == cnp_priority() || change.setting == cnp_priority_mode())) {
      slots.insert({{change.port, Layer::live, cnp_priority()}, {change.port, Layer::live, cnp_priority_mode()}});
    }
  }
  return filtered(seen.values, [&](const auto& item) {
    const Slot& slot = item.first;
    return slots.contains(slot) ||
           (slot.layer == Layer::next_boot && flashed_cards.contains(find_port(ports, slot.port)->card));
  });
}

Strings staging_notes(const Changes& changes, const Observation& seen, const Ports& ports) {
  Obstacles staged;
  for (const Change& change : changes) {
    const auto why = lookup(seen.absent, change.slot().in(Layer::live));
    if (why && change.layer == Layer::next_boot) staged[change.slot()] = *why;
  }
  return mapped(summarize(staged, ports),
                [](const Problem& problem) { return "Staged until a reboot on " + problem.sentence() + "."; });
}

}  // namespace nictune
