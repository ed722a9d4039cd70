#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "agent/fabric/switch_model.h"
#include "agent/node/finding.h"
#include "knobs/base/user_file.h"
#include "knobs/standard.h"

namespace nictune {

inline constexpr std::size_t kSwitchFileLimitMib = 4;  // for read_user_file

struct SwitchOptions {
  std::string ports;                  // --switch-ports, such as "swp1-32"; empty: the ports in use that the files name
  std::optional<double> rtt_seconds;  // --rtt
  double line_rate_gbps = 0;          // the NICs'; 0 if it is unknown
};

// Reads what an operator saved from one Cumulus leaf. Throws Error(Exit::usage) for a file that is something else.
SwitchModel read_switch(const std::vector<UserFile>& files);

// The switch's part of the checklist, with ports that agree on one line. Items are named "switch-…".
// Throws Error(Exit::usage) if `options.ports` is not a list of ports.
Findings check_switch(const SwitchModel& model, const Standard& standard, const SwitchOptions& options);

}  // namespace nictune
