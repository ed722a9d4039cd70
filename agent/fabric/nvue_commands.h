#pragma once

#include <optional>
#include <string>

#include "agent/fabric/switch_model.h"

// The commands that findings and the chain offer. PORTS stands for the ports until addressed_to() names them.
namespace nictune {

inline constexpr const char* kShowSwitchConfig = "nv config show";
inline constexpr const char* kShowPortRoce = "nv show interface PORT qos roce status";

std::string nv_trust_dscp(const SwitchPort& port);
std::string nv_map_dscp(const SwitchPort& port, int dscp, int priority);
std::string nv_map_priority(int priority, int traffic_class);
std::string nv_set_mtu(int host_mtu);
Strings nv_schedule(const SwitchPort& port, int traffic_class, bool strict);
Strings nv_enable_pfc(const SwitchPort& port, int priority);
std::string nv_set_marking(const SwitchPort& port, int traffic_class, const std::string& setting);
std::string nv_turn_on(const SwitchModel& model, const std::string& feature);

// Fills in PORTS (all of them) and PORT (the first), and applies what was set. With no names, the words stay for the
// operator to fill in.
Strings addressed_to(const Strings& ports, Strings commands);

}  // namespace nictune
