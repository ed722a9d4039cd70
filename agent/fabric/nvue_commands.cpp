#include "agent/fabric/nvue_commands.h"

#include <algorithm>

#include "agent/fabric/port_list.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

std::string nv_set_qos(std::string_view kind, const std::string& profile, const std::string& setting) {
  return fmt::format("nv set qos {} {} {}", kind, shell_word(printable(profile)), setting);
}

}  // namespace

std::string nv_trust_dscp(const SwitchPort& port) { return nv_set_qos("mapping", port.mapping.name, "trust l3"); }

std::string nv_map_dscp(const SwitchPort& port, int dscp, int priority) {
  return nv_set_qos("mapping", port.mapping.name, fmt::format("dscp {} switch-priority {}", dscp, priority));
}

std::string nv_map_priority(int priority, int traffic_class) {
  return nv_set_qos("egress-queue-mapping", kGlobalQosProfile,
                    fmt::format("switch-priority {} traffic-class {}", priority, traffic_class));
}

std::string nv_set_mtu(int host_mtu) {
  return fmt::format("nv set interface PORTS link mtu {}", std::max(host_mtu, 9216));
}

Strings nv_schedule(const SwitchPort& port, int traffic_class, bool strict) {
  const auto set = [&](const char* setting) {
    return nv_set_qos("egress-scheduler", port.scheduler.name,
                      fmt::format("traffic-class {} {}", traffic_class, setting));
  };
  return strict ? Strings{set("mode strict")} : Strings{set("mode dwrr"), set("bw-percent 50")};
}

Strings nv_enable_pfc(const SwitchPort& port, int priority) {
  Strings commands;
  const auto set = [&](const std::string& setting) { commands.push_back(nv_set_qos("pfc", port.pfc.name, setting)); };
  if (port.pfc.on_priority[priority] != true) set(fmt::format("switch-priority {}", priority));
  if (port.pfc.sends == false) set("tx enable");
  if (port.pfc.obeys == false) set("rx enable");
  return commands;
}

std::string nv_set_marking(const SwitchPort& port, int traffic_class, const std::string& setting) {
  return nv_set_qos("congestion-control", port.ecn.name, fmt::format("traffic-class {} {}", traffic_class, setting));
}

std::string nv_turn_on(const SwitchModel& model, const std::string& feature) {
  return fmt::format("nv set {} {}", feature, model.says_enable_on ? "enable on" : "state enabled");
}

Strings addressed_to(const Strings& ports, Strings commands) {
  const Strings named = filtered(ports, is_front_panel);
  const auto fill = [](std::string& command, const std::string& blank, const std::string& names) {
    const auto at = command.find("interface " + blank + " ");
    if (at != std::string::npos) command.replace(command.find(blank, at), blank.size(), names);
  };
  for (auto& command : commands) {
    if (named.empty()) break;
    fill(command, "PORTS", fold_nvue_list(named));
    fill(command, "PORT", named.front());
  }
  const auto changes = [](const std::string& command) {
    return command.starts_with("nv set") || command.starts_with("nv unset");
  };
  if (std::ranges::any_of(commands, changes)) commands.emplace_back("nv config apply");
  return commands;
}

}  // namespace nictune
