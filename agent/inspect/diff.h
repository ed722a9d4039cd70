#pragma once

#include "agent/node/desired.h"
#include "agent/node/finding.h"

namespace nictune {

struct Difference {
  std::string port;
  Layer layer = Layer::live;
  Setting setting;
  Value found = 0;
  Value wanted = 0;

  NICTUNE_JSON(Difference, port, layer, setting, found, wanted)
};

struct Comparison {
  std::string profile;  // empty for the desired state
  bool matches = false;
  Strings ports;
  Strings left_out;
  std::vector<Difference> differences;
  Problems problems;  // what could not be read, or is missing: neither matches
  Strings notes;
  Strings wanted;  // "rp_time_reset=100", each once

  NICTUNE_JSON(Comparison, profile, matches, ports, left_out, differences, problems, notes, wanted)
};

// With no profile, against the desired state. Reads only what is to be compared.
Comparison compare(NodeAccess& node, const std::optional<Profile>& profile);

// Where there is no live path, Current stands in for the live value. What was not read is passed over.
std::vector<Difference> differences_from(const State& wanted, const Observation& seen, const Ports& ports);

// One for each distinct difference, with its layers and ports folded. Free of identities.
Findings difference_facts(const Comparison& comparison);

}  // namespace nictune
