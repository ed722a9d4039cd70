#include "agent/fabric/switch_route.h"

#include "agent/fabric/nvue_commands.h"

namespace nictune {

SwitchRoute route_of_priority(const SwitchPort& port, std::optional<int> priority) {
  if (!priority || *priority < 0 || *priority >= kSwitchQueues) return {};
  return {priority, port.class_of_priority[*priority]};
}

SwitchRoute route_of_dscp(const SwitchPort& port, std::optional<int> dscp) {
  if (!dscp || *dscp < 0 || *dscp >= kSwitchDscps) return {};
  return route_of_priority(port, port.mapping.priority_of_dscp[*dscp]);
}

std::optional<bool> pauses_on(const SwitchPort& port, int priority) {
  const PfcProfile& pfc = port.pfc;
  if (pfc.on_priority[priority] == false || pfc.sends == false || pfc.obeys == false) return false;
  if (pfc.on_priority[priority] == true && pfc.sends == true && pfc.obeys == true) return true;
  return std::nullopt;
}

std::string describe_share(const ClassShare& share) {
  if (!share.strict) return "of unknown scheduling";
  if (*share.strict) return "strict";
  return share.percent ? fmt::format("weighted (DWRR {}%)", *share.percent) : "weighted (DWRR)";
}

std::string describe_marking(const ClassMarking& marking) {
  return fmt::format("from {} to {} at {}%", marking.min ? marking.min->shown : "?",
                     marking.max ? marking.max->shown : "?",
                     marking.probability ? std::to_string(*marking.probability) : "?");
}

CnpQueueing judge_cnp_queueing(const SwitchPort& port, const SwitchRoute& cnp, const SwitchRoute& data) {
  if (!cnp.traffic_class) return {Grade::unknown, "the files do not give the CNPs' class", {kShowSwitchConfig}};
  const int own = *cnp.traffic_class;
  const int better = data.traffic_class >= 6 ? 7 : 6;
  const auto move_up = [&] {
    Strings commands = nv_schedule(port, better, true);
    if (own != better) commands.insert(commands.begin(), nv_map_priority(*cnp.priority, better));
    return commands;
  };
  if (own == 0) return {Grade::fail, "CNPs wait in the default class 0", move_up()};
  if (own == data.traffic_class) {
    return {Grade::fail, fmt::format("CNPs wait in class {} with the RoCE data", own), move_up()};
  }

  const ClassShare& share = port.scheduler.of_class[own];
  const std::string found = fmt::format("CNPs use class {}, {}", own, describe_share(share));
  if (!share.strict || !data.traffic_class) return {Grade::unknown, found, {kShowSwitchConfig}};
  if (!*share.strict && share.percent == 0) return {Grade::fail, found, move_up()};
  // Strict classes are served first, from the highest down.
  if (*share.strict && own > *data.traffic_class) return {Grade::pass, found + ", ahead of RoCE", {}};
  const auto data_is_strict = port.scheduler.of_class[*data.traffic_class].strict;
  if (!data_is_strict) return {Grade::unknown, found + "; RoCE's scheduling is unknown", {kShowSwitchConfig}};
  if (!*data_is_strict) return {Grade::pass, found + (*share.strict ? ", ahead of RoCE" : ", beside RoCE"), {}};
  return {Grade::fail, fmt::format("{}, behind RoCE's strict class {}", found, *data.traffic_class), move_up()};
}

}  // namespace nictune
