#include <algorithm>

#include "agent/fabric/nvue_commands.h"
#include "agent/fabric/port_checklist.h"
#include "agent/fabric/port_list.h"
#include "agent/fabric/switch.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

Findings check_adaptive_routing(const SwitchModel& model, const Standard& standard) {
  const auto finding = [](Grade grade, const Strings& where, const std::string& found, const Strings& mend) {
    return Finding{
        "switch-adaptive-routing", grade, printable(fold_nvue_list(where)), found, "on globally and on layer-3 uplinks",
        addressed_to(where, mend)};
  };
  const auto& routing = model.adaptive_routing;
  const bool in_use = routing && (routing->on || !routing->obstacles.empty());
  if (!in_use && !standard.adaptive_routing) return {};
  if (!routing) return {finding(Grade::unknown, {}, "not in the files", {kShowSwitchConfig})};

  const std::string globally = nv_turn_on(model, "router adaptive-routing");
  const std::string on_uplinks = nv_turn_on(model, "interface UPLINKS router adaptive-routing");
  if (!in_use) return {finding(Grade::fail, {}, "off", {globally, on_uplinks})};
  if (routing->obstacles.empty()) return {finding(Grade::fail, {}, "on globally, but on no interface", {on_uplinks})};

  std::map<std::string, Strings> by_obstacle;
  for (const auto& [name, obstacle] : routing->obstacles) by_obstacle[obstacle].push_back(name);
  Findings findings;
  for (const auto& [obstacle, names] : by_obstacle) {
    if (!obstacle.empty()) {
      const std::string list = shell_word(printable(fold_nvue_list(names)));
      findings.push_back(finding(Grade::fail, names, fmt::format("on for {}, where it does not work", obstacle),
                                 {fmt::format("nv unset interface {} router adaptive-routing", list)}));
    } else if (!routing->on) {
      findings.push_back(finding(Grade::fail, names, "on for these ports, but off globally", {globally}));
    } else {
      const bool lossless = model.any_other_port.mode == RoceMode::lossless;
      findings.push_back(finding(Grade::pass, names, lossless ? "on" : "on; NetQ shows it only in lossless mode", {}));
    }
  }
  return findings;
}

}  // namespace

Findings check_switch(const SwitchModel& model, const Standard& standard, const SwitchOptions& options) {
  Strings items;
  std::map<std::string, Groups<Finding, std::string>> ports_by_item;
  for (const auto& [name, port] : ports_to_check(model, options)) {
    for (const Finding& finding : check_switch_port(model, *port, standard, options)) {
      if (!includes(items, finding.item)) items.push_back(finding.item);
      ports_by_item[finding.item].add(finding, name);
    }
  }
  Findings findings;
  for (const auto& item : items) {
    for (const auto& [finding, ports] : ports_by_item[item]) {
      findings.push_back(finding);
      findings.back().where = fold_nvue_list(ports);
      findings.back().mend = addressed_to(ports, finding.mend);
    }
  }
  extend(findings, check_adaptive_routing(model, standard));
  return findings;
}

}  // namespace nictune
