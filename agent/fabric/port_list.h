#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "agent/fabric/switch.h"

namespace nictune {

inline constexpr std::size_t kMostInterfaces = 8192;
inline constexpr std::string_view kUnnamedPort = "unnamed port";

// The names in one of NVUE's lists, such as "swp1-4,7,swp8s0-1". Nothing if it is malformed or too long.
std::optional<Strings> expand_nvue_list(std::string_view list);

// The names as a list that `nv set interface` accepts.
std::string fold_nvue_list(Strings names);

// swp1 or swp1s0, but not swp1.100, eth0 or a bond.
bool is_front_panel(std::string_view name);

// The ports that the options ask about, and those of tables that name no port. If there are none, the switch as a
// whole, with an empty name.
std::vector<std::pair<std::string, const SwitchPort*>> ports_to_check(const SwitchModel& model,
                                                                      const SwitchOptions& options);

}  // namespace nictune
