// The traffic command: a steady load for a while.
#pragma once
#include "tests/rig/node/node.h"

namespace rig {

struct Traffic {
  std::vector<fs::path> roots;
  double seconds = 0;
  std::vector<std::string> load;
  Buses only;
  bool detach = false;  // return once the counters have moved, and print the pid of the process that goes on
};

void run_traffic(const Traffic& traffic);

}  // namespace rig
