// Moves counters. It adds to what the files hold, so flows add up, and a reboot's reset is not undone.
#pragma once
#include <chrono>

#include "tests/rig/load/scenarios.h"
#include "tests/rig/node/counters.h"

namespace rig {

using Seconds = std::chrono::duration<double>;

class Flow {
 public:
  Flow(const std::vector<Node>& nodes, const Buses& only, const Load& load);

  // Brings the counters to where `elapsed` of this load leaves them. Nodes that have been deleted drop out.
  void advance_to(Seconds elapsed);

  // Advances every few milliseconds until `end`, while `duration` of real time passes. Then the gauges fall to zero.
  void run(Seconds duration, Seconds end);

  static constexpr Seconds tick{0.015};

 private:
  struct Port {
    Rates rates;
    std::vector<CounterFile> files;  // only those that move
    fs::path statistics;
  };
  enum class Gauges { raised, lowered };

  void advance(Seconds elapsed, Gauges gauges);
  void advance_port(const Port& port, const Update& update, Seconds elapsed, Gauges gauges) const;

  std::map<fs::path, std::vector<Port>> ports_by_root_;
  Seconds reached_{0};
};

}  // namespace rig
