#include "agent/change/gate.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr const char* kTrialCommand = "nictune trial PROFILE -- mpirun ... all_reduce_perf ...";

bool is_gated(const Change& change, const State& desired) {
  const bool restores =
      lookup(desired, change.slot().in(Layer::desired)) == change.after ||
      (change.layer == Layer::live && lookup(desired, change.slot().in(Layer::desired_live)) == change.after);
  return is_hardware(change.layer) && change.setting->raising != Direction::none && !restores;
}

// Judged from what the NIC runs, which is what the evidence saw, and not from a value that somebody has staged.
Direction overall_direction(const Changes& changes, const Ports& ports, const State& running) {
  std::set<Direction> directions;
  for (const Change& change : changes) {
    const Value now = lookup(running, change.slot().in(Layer::live)).value_or(change.before);
    directions.insert(direction_of(change.setting, now == change.after ? change.before : now, change.after,
                                   find_port(ports, change.port)->rate_gbps));
  }
  return directions.size() == 1 ? *directions.begin() : Direction::unclear;
}

// The first knob of the port on which the two disagree.
std::optional<Change> first_difference(const State& then, const State& now, const PortId& port) {
  for (const auto& [slot, value] : then.only(port)) {
    const Value found = lookup(now, slot).value_or(value);
    if (found != value) return change_of(slot, value, found);
  }
  return std::nullopt;
}

class PortGate {
 public:
  PortGate(const Port& port, Direction direction, const State& running, const State& planned)
      : port_(port), direction_(direction), running_(running), planned_(planned) {}

  GateDecision decide(const std::vector<Measurement>& evidence) const {
    const Measurement* diagnosis = nullptr;
    for (const Measurement& measured : evidence) {
      if (find_port(measured.ports, port_.id) == nullptr) continue;
      if (measured.tried.empty()) {
        if (diagnosis == nullptr) diagnosis = &measured;
      } else if (diagnosis == nullptr || diagnosis->verdict != Verdict::not_dcqcn) {
        if (const auto decision = by_trial(measured)) return *decision;
      }
    }
    if (diagnosis != nullptr) return by_diagnosis(*diagnosis);
    return {false,
            "there is no evidence that DCQCN is the problem: no conclusive diagnosis under load from the last 7 days",
            kDiagnoseUnderLoad};
  }

 private:
  GateDecision citing(const Measurement& measured, bool open, const std::string& what, const std::string& next) const {
    const bool is_trial = !measured.tried.empty();
    GateDecision decision{.open = open,
                          .why = fmt::format("{} {} of {} UTC {}", is_trial ? "trial" : "diagnosis",
                                             measured.run.empty() ? std::to_string(measured.entry) : measured.run,
                                             measured.time.to_minute(), what),
                          .next = open ? "" : next,
                          .verdict = is_trial ? std::nullopt : std::optional(measured.verdict),
                          .evidence = measured.entry,
                          .evidence_run = measured.run};
    if (const std::string then = find_port(measured.ports, port_.id)->firmware; then != port_.firmware) {
      decision.notes.push_back(fmt::format("Firmware has changed since the evidence: {} -> {}.", then, port_.firmware));
    }
    return decision;
  }

  std::optional<GateDecision> by_trial(const Measurement& trial) const {
    if (first_difference(trial.running, running_, port_.id)) return std::nullopt;
    for (const TriedValues& candidate : trial.tried) {
      State values = trial.running;
      values.overlay(candidate.values);
      std::erase_if(values, [](const auto& item) { return item.first.setting->raising == Direction::none; });
      if (candidate.result == TrialResult::same || first_difference(values, planned_, port_.id)) continue;
      return citing(trial, candidate.result == TrialResult::faster,
                    fmt::format("measured these values ({}): {}", candidate.name, name_of(candidate.result)),
                    fmt::format("nictune history {}", trial.entry));
    }
    return std::nullopt;
  }

  GateDecision by_diagnosis(const Measurement& diagnosis) const {
    if (const auto moved = first_difference(diagnosis.running, running_, port_.id)) {
      return citing(diagnosis, false,
                    fmt::format("no longer holds: it saw {} at {}, which is now {}", moved->setting->name,
                                moved->before, moved->after),
                    kDiagnoseUnderLoad);
    }
    const std::string found = "found " + name_of(diagnosis.verdict);
    if (diagnosis.verdict != Verdict::over_reacting && diagnosis.verdict != Verdict::under_reacting) {
      return citing(diagnosis, false, fmt::format("{}, so tuning will not help: {}", found, diagnosis.rule),
                    "nictune check");
    }
    const Direction allowed = diagnosis.verdict == Verdict::over_reacting ? Direction::faster : Direction::slower;
    const std::string allows = fmt::format("{}, which allows making senders {}", found, name_of(allowed));
    if (direction_ == allowed) return citing(diagnosis, true, allows, "");
    return citing(diagnosis, false,
                  direction_ == Direction::unclear
                      ? allows + "; this change is mixed or unclear, so it needs a winning trial or --override REASON"
                      : fmt::format("{}; this change makes them {}", allows, name_of(direction_)),
                  kTrialCommand);
  }

  const Port& port_;
  Direction direction_;
  const State& running_;
  const State& planned_;
};

}  // namespace

State values_in_force(const Observation& seen) {
  State running = seen.running();
  for (const auto& [slot, why] : seen.absent) {
    if (const auto staged = lookup(seen.values, slot.in(Layer::next_boot))) running[slot] = *staged;
  }
  return running;
}

GateDecision decide_gate(const Changes& changes, const Ports& ports, const State& running, const State& desired,
                         const std::vector<Measurement>& evidence) {
  const Changes gated = filtered(changes, [&](const Change& change) { return is_gated(change, desired); });
  if (gated.empty()) return {true, "not needed: this changes only QoS or CNP marking, or restores the desired state"};
  const Direction direction = overall_direction(gated, ports, running);
  State planned = running;
  for (const Change& change : hardware_only(changes)) planned[change.slot().in(Layer::live)] = change.after;

  std::optional<GateDecision> deciding;
  const Ports changed =
      filtered(ports, [&](const Port& port) { return includes(mapped(gated, &Change::port), port.id); });
  Ports refused;
  for (const Port& port : changed) {
    GateDecision decision = PortGate(port, direction, running, planned).decide(evidence);
    if (!decision.open) refused.push_back(port);
    if (!deciding || (deciding->open && (!decision.open || deciding->notes.empty()))) deciding = std::move(decision);
  }
  if (!refused.empty() && refused.size() < changed.size()) deciding->why = fold_ports(refused) + ": " + deciding->why;
  deciding->direction = direction;
  return *deciding;
}

}  // namespace nictune
