#include "agent/node/seen.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

struct Sighting {
  std::string boot_id;
  Ports ports;
  State values;
  State outdated;  // seen before a reboot, a firmware upgrade or a change of card, and not since
  std::map<std::string, std::string> card_events;  // by port identity, while it has outdated values in flash

  bool operator==(const Sighting&) const = default;
  NICTUNE_JSON(Sighting, boot_id, ports, values, outdated, card_events)
};

bool is_tracked(const Slot& slot) { return slot.layer == Layer::next_boot || is_lost_at_boot(slot.layer); }

void mark_outdated(Sighting& last, const std::function<bool(const Slot&)>& is_affected) {
  last.outdated.overlay(filtered(last.values, [&](const auto& item) { return is_affected(item.first); }));
  std::erase_if(last.values, [&](const auto& item) { return is_affected(item.first); });
}

Sighting stored_sighting(const Journal& journal) {
  const Json memo = journal.memo("seen");
  return memo.is_null() ? Sighting() : memo.get<Sighting>();
}

Sighting in_this_boot(Sighting last, const std::string& boot_id) {
  if (last.boot_id != boot_id) mark_outdated(last, [](const Slot& slot) { return is_lost_at_boot(slot.layer); });
  last.boot_id = boot_id;
  return last;
}

void take_values(Sighting& last, const State& observed) {
  for (const auto& [slot, value] : observed) {
    if (!is_tracked(slot)) continue;
    last.values[slot] = value;
    last.outdated.erase(slot);
  }
  const State in_flash = last.outdated.only(Layer::next_boot);
  std::erase_if(last.card_events, [&](const auto& event) {
    return std::ranges::none_of(in_flash, [&](const auto& item) { return item.first.port.text() == event.first; });
  });
}

// What happened to the cards themselves, by event.
Groups<std::string, Port> follow_cards(Sighting& last, const Ports& present) {
  Groups<std::string, Port> events;
  for (const Port& old : last.ports) {
    const Port* same = find_port(present, old.id);
    const Port* now = same != nullptr ? same : replacement_for(old, present);
    if (now == nullptr) events.add("card removed", old);
    if (now == nullptr || (now == same && now->firmware == old.firmware)) continue;
    const std::string event = now == same ? fmt::format("firmware {} -> {}", old.firmware, now->firmware)
                                          : fmt::format("card replaced ({} -> {})", old.id.text(), now->id.text());
    events.add(event, *now);
    last.card_events[now->id.text()] = event;
    mark_outdated(last, [&](const Slot& slot) { return slot.port == old.id; });
    for (const auto& [slot, value] : State(last.outdated)) {
      if (slot.port == old.id) last.outdated.emplace(Slot{now->id, slot.layer, slot.setting}, value);
    }
  }
  for (const Port& port : last.ports.empty() ? Ports() : present) {
    if (find_port(last.ports, port.id) == nullptr && !last.card_events.contains(port.id.text())) {
      events.add("card added", port);
    }
  }
  last.ports = present;
  return events;
}

// A reboot resets QoS, and loads live values from the flash that was last seen, unless the card ignored it.
bool reboot_explains(const Sighting& last, const State& observed, const Slot& slot) {
  if (!is_lost_at_boot(slot.layer) || !last.outdated.contains(slot)) return false;
  if (slot.layer == Layer::qos || slot.setting->role == Role::companion) return true;
  const auto flash = lookup(last.values, slot.in(Layer::next_boot));
  if (!flash && !last.card_events.contains(slot.port.text())) {  // never read, as after --live-only alone
    return lookup(observed, slot.in(Layer::current)).value_or(observed.at(slot)) == observed.at(slot);
  }
  const bool flash_stands = flash && lookup(observed, slot.in(Layer::next_boot)) == flash;
  return observed.at(slot) == flash || (flash_stands && observed.at(slot) == lookup(observed, slot.in(Layer::current)));
}

Entries entries_for(const Context& context, Sighting& last, const Ports& present, const State& observed) {
  Groups<std::string, Port> events = follow_cards(last, present);
  Entry external = context.new_entry(Kind::external, "changed outside nictune");
  Entry reboot = context.new_entry(Kind::reboot, "reset by a reboot");
  for (const auto& [slot, value] : observed) {
    const Value before = lookup(last.values, slot).value_or(lookup(last.outdated, slot).value_or(value));
    if (before == value) continue;
    const bool by_reboot = reboot_explains(last, observed, slot);
    (by_reboot ? reboot : external).changes.push_back(change_of(slot, before, value));
    const auto event = lookup(last.card_events, slot.port.text());
    if (event && !by_reboot && last.outdated.contains(slot)) events.add(*event, *find_port(present, slot.port));
  }
  take_values(last, observed);

  Strings causes;
  for (const auto& [event, ports] : events) causes.push_back(fold_ports(ports) + ": " + event);
  external.reason = join(causes, "; ");
  external.ports = reboot.ports = present;
  return filtered(Entries{reboot, external},
                  [](const Entry& entry) { return !entry.changes.empty() || !entry.reason.empty(); });
}

}  // namespace

void notice_changes(const Context& context, Journal& journal, const Ports& present, const State& observed) {
  // With no NIC in sight the driver is not loaded yet; the cards have not left.
  if (present.empty() || !journal.find_ids({.statuses = {Status::started, Status::stuck}}).empty()) return;
  const auto compare = [&](bool may_write) {
    const Sighting stored = stored_sighting(journal);
    Sighting last = in_this_boot(stored, context.root.boot_id());
    Entries entries = entries_for(context, last, present, observed);
    if (may_write) {
      for (Entry& entry : entries) journal.append(entry);
      journal.set_memo("seen", last);
    }
    return last != stored;
  };
  // Again under the journal's lock, so that two readers do not both report it.
  if (compare(false)) journal.atomically([&] { compare(true); });
}

void remember_own_changes(const Context& context, Journal& journal, const Observation& left) {
  Sighting last = in_this_boot(stored_sighting(journal), context.root.boot_id());
  take_values(last, left.values);
  for (const auto& [slot, obstacle] : left.unknown) last.values.erase(slot);
  journal.set_memo("seen", last);
}

State last_seen(const Journal& journal) {
  Sighting last = stored_sighting(journal);
  last.values.overlay(last.outdated.only(Layer::next_boot));
  return last.values;
}

}  // namespace nictune
