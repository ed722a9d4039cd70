#pragma once

#include "agent/diagnosis/verdict.h"
#include "agent/node/access.h"

namespace nictune {

// One node's window.
struct Sample {
  Ports ports;
  State running;
  Traffic traffic;
  Seconds window{};
  Clues clues;
  Strings notes;

  NICTUNE_JSON(Sample, ports, running, traffic, window, clues, notes)
};

// All but the traffic: the ports, their knobs, and whether DCQCN is in charge of them.
Sample prepare_sample(NodeAccess& node, bool may_read_flash);

// Holds no lock, since a window can be long.
class Sampler {
 public:
  // Takes the first reading.
  Sampler(const Context& context, Sample prepared);

  // Polls the load, so that idle time before and after it does not dilute the rates.
  void watch_until(const std::function<bool()>& is_over);
  Sample finish();

  const std::vector<Counters>& first() const { return first_; }
  const std::vector<Counters>& last() const { return last_; }

 private:
  std::vector<Counters> read_all_ports(Counters (*read)(const Tools&, const Port&)) const;

  const Context& context_;
  Sample sample_;
  Observation live_;
  std::vector<Counters> first_;
  std::vector<Counters> last_;
  std::optional<Seconds> busy_;
};

}  // namespace nictune
