// A card's flash, through mlxconfig or mstconfig.
#pragma once

#include "knobs/observation.h"
#include "knobs/tools.h"

namespace nictune {

enum class Columns {
  next_boot,
  all,  // Default and Current too, which takes about three times as long
};

// One launch for a card, once its unsupported knobs are known. `card` holds ports of one card.
Observation read_flash(const Tools& tools, const Ports& card, const Settings& settings, Columns columns);

struct FlashWrite {
  std::optional<Obstacle> failure;  // no failure proves nothing: read back
  bool wants_power_cycle = false;
};
FlashWrite write_flash(const Tools& tools, const Ports& card, const State& values);

// As the tool reports it; asked once for each boot and tool.
std::string flash_tool_version(const Tools& tools);
std::string flash_tool_name(const Root& root);
std::string parameter_name(Setting setting, const Port& port);

}  // namespace nictune
