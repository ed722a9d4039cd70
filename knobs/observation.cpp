#include "knobs/observation.h"

#include "knobs/base/ranges.h"

namespace nictune {

void Observation::absorb(const Observation& newer) {
  for (const auto& [slot, value] : newer.values) unknown.erase(slot);
  values.overlay(newer.values);
  for (const auto& [slot, obstacle] : newer.unknown) {
    values.erase(slot);
    unknown.insert_or_assign(slot, obstacle);
  }
  for (const auto& [slot, obstacle] : newer.absent) {
    values.erase(slot);
    absent.insert_or_assign(slot, obstacle);
  }
  read_only.insert(newer.read_only.begin(), newer.read_only.end());
}

Obstacles Observation::failed_reads() const {
  return filtered(unknown, [](const auto& item) { return item.second.kind != Obstacle::Kind::unsupported; });
}

Settings Observation::without_live_file() const {
  Settings knobs;
  for (const auto& [slot, why] : absent) knobs.insert(slot.setting);
  return knobs;
}

bool any_overdue(const Obstacles& obstacles) {
  return std::ranges::any_of(obstacles, [](const auto& item) { return item.second.kind == Obstacle::Kind::overdue; });
}

State Observation::running() const {
  State state =
      filtered(values.only(Layer::live), [](const auto& item) { return item.first.setting->role == Role::knob; });
  for (const auto& [slot, why] : absent) {
    if (const auto loaded = lookup(values, slot.in(Layer::current))) state[slot] = *loaded;
  }
  return state;
}

Problems summarize(const Obstacles& obstacles, const Ports& ports) {
  Groups<std::string, std::string> names_by_cause;
  std::map<std::string, std::string> next_by_cause;
  for (const auto& [slot, obstacle] : obstacles) {
    names_by_cause.add(obstacle.cause, port_name(ports, slot.port));
    next_by_cause.emplace(obstacle.cause, obstacle.next);
  }
  Problems problems;
  for (const auto& [cause, names] : names_by_cause) {
    problems.push_back({fold_names(names), cause, next_by_cause[cause]});
  }
  return problems;
}

}  // namespace nictune
