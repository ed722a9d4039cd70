#include "agent/inspect/diff.h"

#include "agent/change/recovery.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

Slot slot_that_shows(const Slot& slot, const Observation& seen) {
  return seen.absent.contains(slot) ? slot.in(Layer::current) : slot;
}

State state_to_compare(const NodeAccess& node, const std::optional<Profile>& profile, const Ports& ports) {
  if (profile) require_port_numbers(*profile, ports);
  const Desired desired = profile ? Desired() : desired_state(node);
  State wanted = profile ? wanted_by(*profile, ports) : wanted_by(desired, ports);
  if (!wanted.empty() || desired.was_ever_set) return wanted;
  throw Error(Exit::usage,
              profile ? profile->name + " sets nothing on a NIC"
                      : "this node has no desired state yet: name a profile, here or as profile in config.toml",
              "nictune diff firmware-default");
}

}  // namespace

std::vector<Difference> differences_from(const State& wanted, const Observation& seen, const Ports& ports) {
  std::vector<Difference> differences;
  for (const Port& port : ports) {
    for (const auto& [slot, value] : wanted.only(port.id)) {
      if (value == kFactoryDefault) continue;
      const Slot shown = slot_that_shows(slot, seen);
      const Value found = lookup(seen.values, shown).value_or(value);
      if (found != value) differences.push_back({port.name, shown.layer, slot.setting, found, value});
    }
  }
  return differences;
}

Comparison compare(NodeAccess& node, const std::optional<Profile>& profile) {
  const Selection selection = node.context.select(node.present);
  const Ports& ports = selection.ports;
  State wanted = state_to_compare(node, profile, ports);
  Query query = query_for(wanted);
  query.current_if_no_live = true;
  if (asks_for_defaults(wanted)) query.columns = Columns::all;
  const Observation seen = node.observe(ports, query);
  wanted = resolve_defaults(wanted, seen);

  Comparison result{.profile = profile ? profile->name : "",
                    .ports = mapped(ports, &Port::name),
                    .left_out = selection.left_out,
                    .differences = differences_from(wanted, seen, ports)};
  Obstacles unread;
  for (const auto& [slot, value] : wanted) {
    const Slot shown = value == kFactoryDefault ? slot.in(Layer::factory) : slot_that_shows(slot, seen);
    if (!seen.values.contains(shown)) {
      unread[slot] = seen.unknown.contains(shown) ? seen.unknown.at(shown) : seen.absent.at(slot);
    }
    const std::string assignment = slot.setting->name + "=" + value_label(value);
    if (!includes(result.wanted, assignment)) result.wanted.push_back(assignment);
  }
  result.problems = summarize(unread, ports);
  if (const auto mismatch = count_mismatch(node, selection)) result.problems.push_back(*mismatch);
  if (includes(mapped(result.differences, &Difference::layer), Layer::current)) {
    result.notes.emplace_back("There is no live path, so Current, which firmware loaded at boot, stands in for live.");
  }
  if (wanted.empty()) result.notes.emplace_back("Nothing is desired of these ports.");
  Problems remarks = node.troubles();
  if (remarks.empty() && node.has_journal()) remarks = unfinished_business(node.context, node.journal());
  for (const Problem& remark : remarks) result.notes.push_back("Note: " + remark.sentence() + ".");
  result.matches = result.differences.empty() && result.problems.empty();
  return result;
}

Findings difference_facts(const Comparison& comparison) {
  std::map<std::tuple<Setting, Value, Value>, std::map<Layer, Strings>> ports_by_difference;
  for (const Difference& one : comparison.differences) {
    ports_by_difference[{one.setting, one.found, one.wanted}][one.layer].push_back(one.port);
  }
  Findings facts;
  for (const auto& [difference, ports_by_layer] : ports_by_difference) {
    const auto& [setting, found, wanted] = difference;
    for (const auto& [ports, layers] : fold_layers(ports_by_layer)) {
      facts.push_back({setting->name, Grade::fail, ports == comparison.ports ? "" : fold_names(ports),
                       fmt::format("{} ({})", value_label(found), layers), value_label(wanted)});
    }
  }
  return facts;
}

}  // namespace nictune
