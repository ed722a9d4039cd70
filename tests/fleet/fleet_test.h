// What every test of a fleet includes.
#pragma once

#include <csignal>
#include <thread>

#include "knobs/base/ranges.h"
#include "tests/support/expectations.h"
#include "tests/support/virtual_fleet.h"

namespace nictune::testing {

// A report's groups, as "gpu[0001-0002]: applied; gpu0003: refused".
inline std::string groups_of(const Json& report) {
  return join(mapped(report.at("groups"),
                     [](const Json& group) { return group.value("nodes", "") + ": " + group.value("state", ""); }),
              "; ");
}

// The node's newest journal entry of that kind, or null.
inline Json newest(const NodeView& node, const std::string& kind) {
  for (const Json& entry : node.entries()) {
    if (entry.at("kind") == kind) return entry;
  }
  return {};
}

// Until the fleet is deleted.
inline void load(const VirtualFleet& fleet, const std::vector<int>& nodes, const Strings& scenario) {
  for (const int node : nodes) fleet.node(node).rig("traffic", Strings{"600"} + scenario + Strings{"--detach"});
}

inline Strings diagnose_slow_job(const std::string& nodes) {
  return {"diagnose", "-w", nodes, "--window", "1s", "--performance", "60%"};
}

inline void kill_at(const VirtualFleet& fleet, const std::string& pause, Background& head) {
  fleet.await(pause);
  head.signal(SIGKILL);
  ASSERT_EQ(head.wait().exit, 128 + SIGKILL);
}

// Looks seldom, since each look starts a program for each node.
inline bool becomes(const VirtualFleet& fleet, const std::string& states) {
  return eventually(
      [&] {
        std::this_thread::sleep_for(Seconds(0.3));
        return fleet.states() == states;
      },
      Seconds(120));
}

}  // namespace nictune::testing
