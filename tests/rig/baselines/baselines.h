// The ways that nictune's job is done without nictune, for benchmarks to compare it with.
#pragma once
#include "tests/rig/node/node.h"

namespace rig {

std::vector<std::string> baseline_patterns();

// Runs the pattern on every compute card; the tool's output is this process's. `settings` are mstconfig's NAME=VALUE.
// Throws if a call fails.
void run_baseline(const Node& node, const std::string& pattern, const std::vector<std::string>& settings);

}  // namespace rig
