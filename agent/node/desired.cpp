#include "agent/node/desired.h"

#include "knobs/base/ranges.h"
#include "profiles/library.h"

namespace nictune {
namespace {

const std::vector<Status> kWithoutEffect{Status::started, Status::failed, Status::stuck, Status::abandoned};

// Of several cards that have had a slot, the last to be tuned hands on its values.
State inherited_desires(const Journal& journal, const Ports& present) {
  std::vector<LastChange> lasts = journal.last_changes(Layer::desired, kWithoutEffect);
  std::ranges::sort(lasts, {}, &LastChange::entry);
  BriefEntries entries(journal);
  State inherited;
  for (const auto& [change, entry] : lasts) {
    if (change.after == kUnset || find_port(present, change.port) != nullptr) continue;
    const Port* gone = find_port(entries[entry].ports, change.port);
    if (const Port* heir = gone == nullptr ? nullptr : replacement_for(*gone, present)) {
      inherited[{heir->id, Layer::desired, change.setting}] = change.after;
    }
  }
  return inherited;
}

}  // namespace

State journaled_desires(const Context& context, const Journal& journal) {
  const std::string boot_id = context.root.boot_id();
  BriefEntries entries(journal);
  State state;
  for (const Layer layer : {Layer::desired, Layer::desired_live}) {
    for (const auto& [change, entry] : journal.last_changes(layer, kWithoutEffect)) {
      if (change.after == kUnset || (layer == Layer::desired_live && entries[entry].boot_id != boot_id)) continue;
      state[change.slot()] = change.after;
    }
  }
  return state;
}

Desired desired_state(const NodeAccess& node) {
  const Context& context = node.context;
  Desired desired;
  if (const Journal* journal = node.journal_if_any()) {
    desired.journaled = journaled_desires(context, *journal);
    desired.was_ever_set = !journal->find_ids({.kinds = {Kind::apply}, .limit = 1}).empty();
    if (!std::ranges::all_of(desired.journaled,
                             [&](const auto& item) { return find_port(node.present, item.first.port); })) {
      desired.effective = inherited_desires(*journal, node.present);
    }
  }
  if (desired.journaled.only(Layer::desired).empty() && !context.config.profile.empty()) {
    desired.is_from_config = true;
    Context whole_node = context;
    whole_node.devices = context.config.devices.empty() && unnamed_port_count(node) == 0 ? context.devices : Strings();
    const Profile profile = load_profile(context.root, context.config.profile);
    for (const auto& [slot, value] : wanted_by(profile, whole_node.select(node.present).ports)) {
      desired.effective[slot.in(Layer::desired)] = value;
    }
  }
  desired.effective.overlay(desired.journaled);
  return desired;
}

State wanted_by(const Profile& profile, const Ports& ports) {
  State wanted;
  for (const Port& port : ports) {
    for (const auto& [setting, value] : profile.values_for(port.number)) {
      wanted[{port.id, running_layer(setting), setting}] = value;
      if (setting->role == Role::knob) wanted[{port.id, Layer::next_boot, setting}] = value;
    }
  }
  return wanted;
}

State wanted_by(const Desired& desired, const Ports& ports) {
  State wanted;
  for (const auto& [slot, value] : desired.effective) {  // a port's desired_live values come after its lasting ones
    if (find_port(ports, slot.port) == nullptr) continue;
    wanted[slot.in(running_layer(slot.setting))] = value;
    if (slot.layer == Layer::desired && slot.setting->role == Role::knob) wanted[slot.in(Layer::next_boot)] = value;
  }
  return wanted;
}

void require_port_numbers(const Profile& profile, const Ports& ports) {
  const auto numbers = mapped(ports, &Port::number);
  const auto applies = [&](const Assignment& knob) { return knob.port == 0 || includes(numbers, knob.port); };
  if (profile.knobs.empty() || std::ranges::any_of(profile.knobs, applies)) return;
  throw Error(Exit::usage,
              fmt::format("{} is for port {} of a card, and none of {} is such a port", profile.knobs.front().name(),
                          profile.knobs.front().port, fold_ports(ports)),
              "nictune status");
}

bool asks_for_defaults(const State& wanted) {
  return std::ranges::any_of(wanted, [](const auto& item) { return item.second == kFactoryDefault; });
}

State resolve_defaults(const State& wanted, const Observation& seen) {
  State resolved;
  for (const auto& [slot, value] : wanted) {
    const Slot factory = slot.in(Layer::factory);
    const auto obstacle = value == kFactoryDefault ? lookup(seen.unknown, factory) : std::nullopt;
    if (obstacle && obstacle->kind == Obstacle::Kind::unsupported) continue;
    resolved[slot] = value == kFactoryDefault ? lookup(seen.values, factory).value_or(kFactoryDefault) : value;
  }
  return resolved;
}

std::size_t unnamed_port_count(const NodeAccess& node) {
  try {
    return select_ports(node.context.root, node.present, {}).ports.size();
  } catch (const Error&) {
    return 0;
  }
}

std::optional<Problem> count_mismatch(const NodeAccess& node, const Selection& selection) {
  if (selection.named) return std::nullopt;
  const auto mismatch = [&](const std::string& found, const std::string& expected) {
    return Problem{"",
                   fmt::format("found {} ({}), but {}. Find the missing NIC, or name the ones that you mean", found,
                               fold_ports(selection.ports), expected),
                   "nictune status --devices " + join(mapped(selection.ports, &Port::name), ",")};
  };
  const std::size_t cards = by_card(selection.ports).size();
  if (const auto expected = node.context.config.expect_nics; expected && *expected != cards) {
    return mismatch(count_of(cards, "NIC"), fmt::format("expect_nics is {}", *expected));
  }
  if (!node.has_journal()) return std::nullopt;
  const Journal& journal = *node.journal_if_any();
  for (const EntryId id : journal.find_ids({.kinds = {Kind::apply}, .limit = 1})) {
    const std::size_t before = journal.get_brief(id).value_or(Entry()).details.value("node_ports", 0U);
    if (before != 0 && before != selection.ports.size()) {
      return mismatch(count_of(selection.ports.size(), "port"), fmt::format("the last apply found {}", before));
    }
  }
  return std::nullopt;
}

}  // namespace nictune
