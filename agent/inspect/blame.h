#pragma once

#include "agent/node/access.h"

namespace nictune {

// Who last changed one value.
struct Blame {
  std::string port;
  Layer layer = Layer::live;
  Setting setting;
  std::optional<Value> value;  // as last seen
  EntryId entry = 0;           // 0: no change is on record
  std::optional<Time> time;
  std::string who;
  std::string what;
  std::string why;
  std::string run;

  NICTUNE_JSON(Blame, port, layer, setting, value, entry, time, who, what, why, run)
};

// Reads live values anew, so that a change by somebody else is on record first; flash too with `reads_flash`.
// Given a setting, it has a line for every port, changed or not.
std::vector<Blame> blame(NodeAccess& node, const std::optional<KnobName>& knob, bool reads_flash);

}  // namespace nictune
