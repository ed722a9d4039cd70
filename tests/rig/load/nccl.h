// A stand-in for all_reduce_perf. Its result is whatever its options say: it predicts nothing about hardware.
#pragma once
#include <vector>

#include "tests/rig/node/files.h"

namespace rig {

struct Benchmark {
  std::vector<fs::path> roots;
  double busbw = 200;
  double noise = 0.02;  // the standard deviation, as a fraction
  double drift = 0;     // the fraction added with each run
  unsigned seed = 1;
  std::vector<std::string> gains;                   // KNOB=VALUE:PERCENT
  std::vector<std::string> pauses_when, loss_when;  // KNOB=VALUE
  std::string scenario = "over-reacting";
  double seconds = 0.02;
  double startup = 0;
  bool fail = false, wrong = false, hang = false;
};

// Returns the benchmark's exit status.
int run_benchmark(const Benchmark& benchmark);

}  // namespace rig
