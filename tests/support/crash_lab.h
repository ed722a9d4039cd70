// Strikes one command again and again, each time on a fresh copy of one node, and judges what is left.
#pragma once

#include "tests/support/virtual_node.h"

namespace nictune::testing {

struct Scene {
  std::string name;
  Strings node_options;
  std::function<void(const NodeView&)> prepare;
  Strings command;

  bool is_recovery() const { return command.front() == "recover"; }
};

Scene apply_scene();
Scene rollback_scene();
Scene qos_scene();  // flash, live values and QoS in one apply
Scene recovery_scene();

// Kills every process of an apply that has written all its values, and has not yet said so in the journal.
void leave_unfinished(const NodeView& node, const Strings& apply);

struct Fault {
  int step = 0;
  std::string action;      // of `strike`; empty for none
  int then = 0;            // a second kill, so many steps later
  Strings write_fault;     // --fail-writes or --drop-writes, and its argument
  std::string card_fault;  // a fault file of the first card
  int card_fault_at = 1;

  Strings strike_options() const;
  std::string describe() const;
};

struct Aftermath {
  bool struck = false;
  int exit = 0;
  bool ended_after = false;
  Strings complaints;  // empty if the node is whole, and both the journal and the exit code are true
};

// Kills a whole trial's process at every `stride`th step, and returns the steps tried and those after which the first
// settings did not come back by themselves.
struct TrialKills {
  int tried = 0;
  Strings complaints;
};
TrialKills kill_trials(int stride);

class CrashLab {
 public:
  explicit CrashLab(Scene scene);

  const Scene& scene() const { return scene_; }
  int steps() const { return steps_; }
  // A step at which every value is written, and the outcome is not yet durable.
  int steps_to_last_commit() const;
  Aftermath suffer(const Fault& fault) const;

 private:
  struct Ends {
    std::string before;
    std::string after;
  };

  void judge_journal(const NodeView& node, Aftermath& aftermath) const;

  Scene scene_;
  VirtualNode original_;
  std::int64_t last_entry_ = 0;
  int steps_ = 0;
  Ends this_boot_;
  Ends next_boot_;
};

}  // namespace nictune::testing
