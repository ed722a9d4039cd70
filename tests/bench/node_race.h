#pragma once

#include "knobs/catalog.h"
#include "tests/bench/bench.h"

namespace nictune::testing {

// nictune's commands and their rivals on one node. Every apply has something to write: they all draw their values from
// one counter.
class NodeRace {
 public:
  NodeRace(int cards, int latency_ms)
      : node_({"--cards", std::to_string(cards), "--latency-us", std::to_string(latency_ms * 1000)}) {}

  const VirtualNode& node() const { return node_; }
  Action nictune(const Strings& arguments, int exit = 0) const { return running(node_.command(arguments), exit); }
  Action diff(const Strings& options = {}) const { return nictune(Strings{"diff", "long-haul"} + options, 1); }
  Action apply(const Strings& options = {});

  // One of the rig's patterns, for the knobs that `diff` reads or `apply` writes.
  Action baseline(const std::string& pattern);
  Action reading(const std::string& pattern, const Settings& knobs) const;
  // Runs `command` now. The result repeats its tool calls and nothing else: a card's in turn, all others at once.
  Action tools_of(const Action& command) const;

 private:
  std::string next_value() { return std::to_string(++value_); }

  VirtualNode node_;
  int value_ = 400;
};

}  // namespace nictune::testing
