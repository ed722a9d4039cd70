#include "agent/fabric/nvue_qos.h"

#include <algorithm>
#include <climits>
#include <set>

namespace nictune {
namespace {

constexpr int kLastQueue = kSwitchQueues - 1;
constexpr int kPresetRoceQueue = 3;
constexpr int kPresetCnpQueue = 6;
constexpr std::size_t kMostQosProfiles = 1024;

RoceMode configured_mode(const NvueStatements& statements) {
  std::optional<bool> on;
  std::optional<RoceMode> mode;
  for (const auto& statement : statements) {
    const auto& [place, words] = statement;
    if (!statement.starts_with("qos roce")) continue;
    if (words.size() == 2) on = true;
    if (words.size() == 3 && (words[2] == "mode" || words[2] == "enable" || words[2] == "state")) {
      place.refuse(fmt::format("'qos roce {}' has no value", words[2]));
    }
    if (statement.starts_with("* * enable *") || statement.starts_with("* * state *")) on = place.is_on(words[3]);
    if (statement.starts_with("* * mode *")) mode = roce_mode_named(words[3], place);
  }
  return on.value_or(mode.has_value()) ? mode.value_or(RoceMode::lossless) : RoceMode::off;
}

NvueQos implied_by(RoceMode mode) {
  NvueQos qos{.mode = mode};
  const bool preset = mode != RoceMode::off;
  auto& mapping = qos.mappings[kGlobalQosProfile];
  auto& pfc = qos.pfcs[kGlobalQosProfile];
  auto& marking = qos.ecns[kGlobalQosProfile].of_class;
  auto& shares = qos.schedulers[kGlobalQosProfile].of_class;

  mapping.trusts_dscp = preset;
  for (int dscp = 0; dscp < kSwitchDscps; ++dscp) mapping.priority_of_dscp[dscp] = dscp / kSwitchQueues;
  pfc.sends = pfc.obeys = true;
  for (int queue = 0; queue < kSwitchQueues; ++queue) {
    qos.class_of_priority[queue] = !preset || queue == kPresetRoceQueue || queue == kPresetCnpQueue ? queue : 0;
    pfc.on_priority[queue] = mode == RoceMode::lossless && queue == kPresetRoceQueue;
    marking[queue].on = false;
    if (!preset) shares[queue] = {false, 12 + queue % 2};
  }
  marking[0] = {true, EcnThreshold::exactly(150'000), EcnThreshold::exactly(1'500'000), 100};
  if (preset) {
    marking[kPresetRoceQueue] = marking[0];
    shares[0] = shares[kPresetRoceQueue] = {false, 50};
    shares[kPresetCnpQueue].strict = true;
  }
  return qos;
}

void read_mapping(const NvueStatement& statement, MappingProfile& mapping) {
  const auto& [place, words] = statement;
  if (statement.starts_with("* * * trust *")) {
    const std::string& trust = words[4];
    if (trust != "l2" && trust != "l3" && trust != "both" && trust != "port") {
      place.refuse_value(trust, "l2, l3, both or port");
    }
    mapping.trusts_dscp = trust == "l3" || trust == "both";
  } else if (statement.starts_with("* * * dscp * switch-priority *")) {
    const int priority = place.number(words[6], kLastQueue);
    for (const int dscp : place.numbers(words[4], kSwitchDscps - 1)) mapping.priority_of_dscp[dscp] = priority;
  }
}

void read_pfc(const NvueStatement& statement, PfcProfile& pfc) {
  const auto& [place, words] = statement;
  if (statement.starts_with("* * * switch-priority *")) {
    for (const int priority : place.numbers(words[4], kLastQueue)) pfc.on_priority[priority] = true;
  }
  if (statement.starts_with("* * * tx *")) pfc.sends = place.is_on(words[4]);
  if (statement.starts_with("* * * rx *")) pfc.obeys = place.is_on(words[4]);
}

// Calls `take(traffic class, attribute, value)` for "qos KIND PROFILE traffic-class LIST ATTRIBUTE VALUE…".
template <class Take>
void for_each_class_attribute(const NvueStatement& statement, const Take& take) {
  const auto& [place, words] = statement;
  if (!statement.starts_with("* * * traffic-class *")) return;
  for (const int queue : place.numbers(words[4], kLastQueue)) {
    for (std::size_t at = 5; at < words.size(); at += 2) {
      take(queue, words[at], at + 1 < words.size() ? words[at + 1] : "");
    }
  }
}

void read_marking(const NvueStatement& statement, EcnProfile& ecn) {
  const SavedPlace& place = statement.place;
  for_each_class_attribute(statement, [&](int queue, const std::string& attribute, const std::string& value) {
    ClassMarking& marking = ecn.of_class[queue];
    if (attribute == "ecn") marking.on = place.is_on(value);
    if (attribute == "min-threshold") marking.min = EcnThreshold::exactly(place.number(value, INT_MAX));
    if (attribute == "max-threshold") marking.max = EcnThreshold::exactly(place.number(value, INT_MAX));
    if (attribute == "probability") marking.probability = place.number(value, 100);
  });
}

void read_shares(const NvueStatement& statement, SchedulerProfile& scheduler) {
  const SavedPlace& place = statement.place;
  for_each_class_attribute(statement, [&](int queue, const std::string& attribute, const std::string& value) {
    if (attribute == "bw-percent") scheduler.of_class[queue].percent = place.number(value, 100);
    if (attribute != "mode") return;
    if (value != "strict" && value != "dwrr") place.refuse_value(value, "strict or dwrr");
    scheduler.of_class[queue].strict = value == "strict";
  });
}

// A site's own PFC or ECN profile is off wherever it does not say on.
void define_profile(const std::string& kind, const std::string& name, NvueQos& qos) {
  if (kind == "pfc" && !qos.pfcs.defines(name)) {
    qos.pfcs[name].on_priority.fill(false);
    qos.pfcs[name].sends = qos.pfcs[name].obeys = true;
  } else if (kind == "congestion-control" && !qos.ecns.defines(name)) {
    qos.ecns[name].of_class.fill({.on = false});
  }
}

}  // namespace

RoceMode roce_mode_named(std::string_view word, const SavedPlace& place) {
  if (word.starts_with("lossless")) return RoceMode::lossless;  // also with a suffix for the buffer layout
  if (word != "lossy") place.refuse_value(word, "lossless or lossy");
  return RoceMode::lossy;
}

NvueQos read_nvue_qos(const NvueStatements& statements) {
  NvueQos qos = implied_by(configured_mode(statements));
  // Whether a list of PFC priorities adds to the preset's or replaces it is not documented.
  const auto lists_pfc = [](const auto& one) { return one.starts_with("qos pfc default-global switch-priority *"); };
  if (qos.mode == RoceMode::lossless && std::ranges::any_of(statements, lists_pfc)) {
    qos.pfcs[kGlobalQosProfile].on_priority[kPresetRoceQueue].reset();
  }

  std::set<std::string> names;
  for (const auto& statement : statements) {
    const auto& [place, words] = statement;
    if (!statement.starts_with("qos * * *")) continue;
    const std::string& kind = words[1];
    const std::string& name = words[2];
    if (names.insert(name).second && names.size() > kMostQosProfiles) {
      place.refuse(fmt::format("more than the limit of {} QoS profiles", kMostQosProfiles));
    }
    define_profile(kind, name, qos);
    if (kind == "mapping") read_mapping(statement, qos.mappings[name]);
    if (kind == "pfc") read_pfc(statement, qos.pfcs[name]);
    if (kind == "congestion-control") read_marking(statement, qos.ecns[name]);
    if (kind == "egress-scheduler") read_shares(statement, qos.schedulers[name]);
    if (statement.starts_with("qos egress-queue-mapping default-global switch-priority * traffic-class *")) {
      const int queue = place.number(words[6], kLastQueue);
      for (const int priority : place.numbers(words[4], kLastQueue)) qos.class_of_priority[priority] = queue;
    }
  }
  return qos;
}

}  // namespace nictune
