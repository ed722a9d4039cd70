// Makes nodes.
#pragma once
#include "tests/rig/node/node.h"

namespace rig {

struct Blueprint {
  Shape shape;
  unsigned id = 0;  // part of every GUID
  unsigned latency_us = 0;
  bool lockdown = false;
  bool access_module = false;  // mstflint_access is loaded
  std::string tool_name = "mstconfig";
  fs::path mstconfig = "/usr/bin/mstconfig";
  std::vector<std::string> without;  // parameters that firmware lacks
};

// `root` must be new or empty.
void build_node(const fs::path& root, const Blueprint& blueprint);

// Makes PREFIX0001 and so on, with ids that follow the blueprint's. They share the files that nothing writes in place.
void build_fleet(const fs::path& folder, unsigned count, const std::string& prefix, const Blueprint& blueprint);

}  // namespace rig
