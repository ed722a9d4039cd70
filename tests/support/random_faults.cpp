#include "tests/support/random_faults.h"

#include <deque>
#include <random>

#include "tests/support/crash_lab.h"

namespace nictune::testing {
namespace {

// By remainders, since the standard distributions differ between libraries.
class Dice {
 public:
  explicit Dice(int seed) : engine_(static_cast<unsigned>(seed)) {}

  int from_one_to(int most) { return 1 + static_cast<int>(engine_() % static_cast<unsigned>(most)); }
  template <class List>
  const auto& among(const List& list) {
    return list[engine_() % list.size()];
  }

 private:
  std::mt19937 engine_;
};

Fault random_fault(Dice& dice, int steps) {
  static const Strings actions{"kill", "kill", "kill-all", "power-cut", "power-cut", "interrupt", "hangup", ""};
  static const Strings card_faults{"fault-write-error", "fault-write-lost", "fault-write-corrupt", "fault-kill-caller"};
  static const std::vector<Strings> write_faults{
      {"--fail-writes", "journal.db"}, {"--fail-writes", "cc_params:EIO"}, {"--drop-writes", "cc_params"}};
  Fault fault{.step = dice.from_one_to(steps), .action = dice.among(actions)};
  if (fault.action == "kill" && dice.from_one_to(2) == 1) fault.then = dice.from_one_to(40);
  if (fault.action.empty() || (fault.action == "kill" && dice.from_one_to(4) == 1)) {
    fault.write_fault = dice.among(write_faults);
  }
  if (dice.from_one_to(2) == 1) {
    fault.card_fault = dice.among(card_faults);
    fault.card_fault_at = dice.from_one_to(4) == 1 ? 2 : 1;
  }
  return fault;
}

}  // namespace

FaultTally run_random_faults(int first_seed, int count) {
  std::deque<CrashLab> labs;
  for (const Scene& scene : {apply_scene(), rollback_scene(), qos_scene(), recovery_scene()}) labs.emplace_back(scene);
  FaultTally tally;
  for (int seed = first_seed; seed < first_seed + count; ++seed) {
    Dice dice(seed);
    const CrashLab& lab = dice.among(labs);
    const Aftermath aftermath = lab.suffer(random_fault(dice, lab.steps()));
    ++tally.by_exit[aftermath.exit];
    ++(aftermath.ended_after ? tally.ended_after : tally.ended_before);
    if (!aftermath.complaints.empty()) {
      tally.failures.push_back(fmt::format("seed {}: {}", seed, join(aftermath.complaints, "; ")));
    }
  }
  return tally;
}

}  // namespace nictune::testing
