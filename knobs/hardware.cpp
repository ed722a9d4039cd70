#include "knobs/hardware.h"

#include "knobs/base/parallel.h"
#include "knobs/base/ranges.h"
#include "knobs/live.h"
#include "knobs/qos.h"

namespace nictune {
namespace {

constexpr std::array kWriteOrder{Layer::next_boot, Layer::live, Layer::qos};

bool is_qos(Setting setting) { return setting->role == Role::qos; }

Observation observe_card(const Tools& tools, const Ports& card, const Query& query) {
  Observation seen;
  for (const Port& port : card) {
    seen.absorb(read_live(tools.root, port, filtered(query.running, std::not_fn(is_qos))));
    seen.absorb(read_qos(tools, port, filtered(query.running, is_qos)));
  }
  Settings flash = query.current_if_no_live ? seen.without_live_file() : Settings();
  const Columns columns = flash.empty() ? query.columns : Columns::all;
  flash.insert(query.flash.begin(), query.flash.end());
  seen.absorb(read_flash(tools, card, flash, columns));
  return seen;
}

State part_for(const Ports& ports, const State& state) {
  State part;
  for (const Port& port : ports) part.merge(state.only(port.id));
  return part;
}

// Turning the priority mode on zeroes the priority, which then counts for nothing.
bool is_moot(const Slot& slot, const State& target) {
  return slot.layer == Layer::live && slot.setting->name == "np_cnp_prio" &&
         lookup(target, {slot.port, slot.layer, Setting::named("np_cnp_prio_mode")}).value_or(0) != 0;
}

Changes shortfall(const State& target, const State& values) {
  Changes missing;
  for (const auto& [slot, wanted] : target) {
    const Value found = lookup(values, slot).value_or(kUnknown);
    if (found != wanted && !(found == 0 && is_moot(slot, target))) missing.push_back(change_of(slot, found, wanted));
  }
  return missing;
}

}  // namespace

Observation observe(const Tools& tools, const Ports& ports, const Query& query) {
  Observation seen;
  for (const Observation& part :
       in_parallel(by_card(ports), [&](const Ports& card) { return observe_card(tools, card, query); })) {
    seen.absorb(part);
  }
  return seen;
}

Query query_for(const State& slots) {
  Query query;
  for (const auto& [slot, value] : slots) {
    (slot.layer == Layer::next_boot ? query.flash : query.running).insert(slot.setting);
  }
  return query;
}

Driver::Driver(const Tools& tools, Ports ports, Observation known, std::function<void(const std::string&)> progress)
    : tools_(tools), ports_(std::move(ports)), seen_(std::move(known)), progress_(std::move(progress)) {}

bool Driver::advance(const State& target) {
  return std::ranges::all_of(kWriteOrder, [&](Layer layer) { return drive(target, layer); });
}

Changes Driver::restore(const State& target) {
  for (const Layer layer : kWriteOrder) {
    if (!drive(target, layer)) drive(target, layer);
  }
  return shortfall(target, seen_.values);
}

bool Driver::has_overdue_tool() const { return !overdue_cards_.empty(); }

bool Driver::drive(const State& target, Layer layer) {
  const State part = target.only(layer);
  const std::vector<Ports> cards = filtered(by_card(ports_), [&](const Ports& card) {
    return !shortfall(part_for(card, part), seen_.values).empty() &&
           (layer == Layer::live || !overdue_cards_.contains(card.front().card));
  });
  if (cards.empty()) return true;
  progress_(fmt::format("writing and verifying {} values on {}", layer_label(layer), count_of(cards.size(), "card")));
  const auto results =
      in_parallel(cards, [&](const Ports& card) { return drive_card(card, part_for(card, part), layer); });
  bool succeeded = true;
  for (std::size_t i = 0; i < cards.size(); ++i) {
    seen_.absorb(results[i].seen);
    failures_.insert(results[i].failures.begin(), results[i].failures.end());
    if (any_overdue(results[i].failures)) overdue_cards_.insert(cards[i].front().card);
    wants_power_cycle_ |= results[i].wants_power_cycle;
    succeeded &= results[i].failures.empty();
  }
  return succeeded;
}

Driver::CardResult Driver::drive_card(const Ports& card, const State& target, Layer layer) const {
  CardResult result;
  result.seen.values = part_for(card, seen_.values).only(layer);
  const auto read = [&] { result.seen.absorb(observe_card(tools_, card, query_for(target))); };
  if (includes(mapped(shortfall(target, result.seen.values), &Change::before), kUnknown)) read();

  State writes;
  for (const Change& change : shortfall(target, result.seen.values)) {
    if (change.before != kUnknown || layer == Layer::live) writes[change.slot()] = change.after;
  }
  const auto note = [&](const State& written, const std::optional<Obstacle>& failure) {
    if (!failure) return;
    for (const auto& [slot, value] : written) result.failures[slot] = *failure;
  };
  if (!writes.empty() && layer == Layer::next_boot) {
    const FlashWrite write = write_flash(tools_, card, writes);
    note(writes, write.failure);
    result.wants_power_cycle = write.wants_power_cycle;
  }
  for (const Port& port : layer == Layer::next_boot ? Ports() : card) {
    const State own = writes.only(port.id);
    if (own.empty()) continue;
    note(own,
         layer == Layer::live ? write_live(tools_.root, port, own) : write_qos(tools_, port, own, result.seen.values));
  }
  if (any_overdue(result.failures)) {
    result.seen.absorb({.unknown = result.failures});
    return result;
  }
  if (!writes.empty()) read();

  for (const Change& change : shortfall(target, result.seen.values)) {
    const Obstacle mismatch{fmt::format("{} ({}) reads back as {}, not {}", change.setting->name, layer_label(layer),
                                        value_label(change.before), value_label(change.after)),
                            "nictune status"};
    result.failures.emplace(change.slot(), lookup(result.seen.unknown, change.slot()).value_or(mismatch));
  }
  return result;
}

}  // namespace nictune
