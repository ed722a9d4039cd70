// A node's state as text, read from its files and not through any tool.
#pragma once
#include "tests/rig/node/node.h"

namespace rig {

// A line for each physical function and parameter: address, name, live, current, next boot. No names means all knobs.
std::string dump(const Node& node, std::vector<std::string> parameters);

// Flash, live values and QoS, in a form that is equal exactly when they are.
std::string snapshot(const Node& node);

}  // namespace rig
