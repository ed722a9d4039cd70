// Reading and writing a node's ports as a whole: cards in parallel, ports of one card in turn.
#pragma once

#include <functional>

#include "knobs/flash.h"
#include "knobs/observation.h"
#include "knobs/tools.h"

namespace nictune {

struct Query {
  Settings flash;
  Settings running;  // live knobs and QoS settings
  Columns columns = Columns::next_boot;
  bool current_if_no_live = false;  // a knob that has no live file is read from flash, in all columns
};

Observation observe(const Tools& tools, const Ports& ports, const Query& query);

// What it takes to read `slots` again.
Query query_for(const State& slots);

// Takes the hardware to a target and checks that it got there.
class Driver {
 public:
  // `known` spares a first reading of the slots that it holds.
  Driver(const Tools& tools, Ports ports, Observation known, std::function<void(const std::string&)> progress);

  // Writes only what differs: flash, then live values, then QoS, each read back. Stops at the first layer that fails.
  bool advance(const State& target);
  // The same, but goes on through failures and tries twice. Returns what is still not at its target; a value that
  // cannot be read is given as kUnknown.
  Changes restore(const State& target);

  const Observation& seen() const { return seen_; }
  Problems failures() const { return summarize(failures_, ports_); }
  bool has_overdue_tool() const;
  bool wants_power_cycle() const { return wants_power_cycle_; }

 private:
  struct CardResult {
    Observation seen;
    Obstacles failures;
    bool wants_power_cycle = false;
  };

  bool drive(const State& target, Layer layer);
  CardResult drive_card(const Ports& card, const State& target, Layer layer) const;

  const Tools& tools_;
  Ports ports_;
  Observation seen_;
  std::function<void(const std::string&)> progress_;
  Obstacles failures_;
  std::set<std::string> overdue_cards_;
  bool wants_power_cycle_ = false;
};

}  // namespace nictune
