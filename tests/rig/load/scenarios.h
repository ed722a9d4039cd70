// Named kinds of traffic, as the rates at which a 400 Gb/s port's counters move.
#pragma once
#include <map>
#include <string>
#include <vector>

namespace rig {

// Per second, by counter.
using Rates = std::map<std::string, double, std::less<>>;

struct Load {
  Rates rates;
  bool paused = false;  // by the fabric; which counters show it depends on the port's PFC mask

  // Rates that are given by name win over those of the pauses.
  Rates rates_for(uint8_t pfc_mask) const;
  void add_loss();
};

std::vector<std::string> scenario_names();

// Each word is a scenario or COUNTER=RATE; a later word overrides an earlier one.
Load parse_load(const std::vector<std::string>& words);

}  // namespace rig
