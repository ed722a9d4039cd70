// Seeded runs that mix crashes, failing disks and failing cards.
#pragma once

#include <map>

#include "tests/support/programs.h"

namespace nictune::testing {

struct FaultTally {
  std::map<int, int> by_exit;
  int ended_before = 0;
  int ended_after = 0;
  Strings failures;  // each starts with its seed
};

// A seed decides the scene and the faults; the order in which parallel cards take their steps still varies.
FaultTally run_random_faults(int first_seed, int count);

}  // namespace nictune::testing
