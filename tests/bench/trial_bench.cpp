// Whole trials against the rig's stand-in benchmark, with 2% noise and a drift of 0.1% for each run.
#include <atomic>

#include "knobs/base/parallel.h"
#include "tests/bench/bench.h"
#include "tests/support/crash_lab.h"

namespace nictune::testing {
namespace {

int winners_among(int trials, const std::string& values, const Strings& effect) {
  std::atomic<int> next_seed = 0;
  std::atomic<int> winners = 0;
  in_parallel(std::vector<int>(4), [&](int) {
    for (int seed = 0; (seed = ++next_seed) <= trials;) {
      const VirtualNode node({"--cards", "1"});
      const std::string first = node.snapshot();
      const Strings benchmark{"nictune-rig", "nccl", node.root(), "--noise",           "0.02", "--drift", "0.001",
                              "--seconds",   "0",    "--seed",    std::to_string(seed)};
      const Json result = must(node.command(Strings{"--json", "trial", "--seed", std::to_string(seed), "--sweep",
                                                    "rp_time_reset=" + values, "--"} +
                                            benchmark + effect))
                              .json();
      if (node.snapshot() != first) throw std::runtime_error("a trial did not put the first settings back");
      winners += result["winner"].is_null() ? 0 : 1;
    }
    return 0;
  });
  return winners;
}

void trial_figures() {
  const int trials = bench_size("TRIALS", 100);
  const auto of_trials = [&](int winners, const char* goal) {
    return fmt::format("{} of {} (goal: {} of 100)", winners, trials, goal);
  };
  report("a true gain of 10% wins",
         of_trials(winners_among(trials, "100", {"--gain", "rp_time_reset=100:10"}), "at least 95"));
  report("a winner with no true effect", of_trials(winners_among(trials, "100", {}), "at most 5"));
  report("likewise in a sweep of 12",
         of_trials(winners_among(trials, "10,20,30,40,50,60,70,80,90,100,110,120", {}), "at most 5"));
}

// Through the node's own step, which is what a trial calls.
void switching_time() {
  const VirtualNode node({"--latency-us", "3000"});
  const auto step = [&](const std::string& name, const Json& arguments) {
    const Json request{
        {"protocol", 1}, {"nonce", "n"}, {"run", "20270101-000000-000000"}, {"step", name}, {"arguments", arguments}};
    const Ran ran = must(node.command({"node"}), 0, {.input = request.dump()});
    if (!contains(ran.out, "\"exit\":0")) throw std::runtime_error(ran.out);
  };
  step("trial-begin",
       {{"candidates", {node.json({"profiles", "allreduce-fast"}), node.json({"profiles", "long-haul"})}}});
  int turn = 0;
  const auto times = median_times({[&] { step("trial-switch", {{"candidate", ++turn % 2}, {"lease", 60}}); }}, 41);
  report_at_most("switching eight NICs between candidates", times[0].count() * 1000, 50, " ms");
  report_at_most("launches of mstconfig", static_cast<double>(node.launches()), 0, "");
}

void trial_kills() {
  const TrialKills kills = kill_trials(1);
  if (!kills.complaints.empty()) throw std::runtime_error(join(kills.complaints, "\n"));
  report("the first settings came back by themselves", fmt::format("after a kill at each of {} steps", kills.tried));
}

const Benchmark kTrialKills("trial-kills", trial_kills);
const Benchmark kTrials("trials", trial_figures);
const Benchmark kSwitching("switching", switching_time);

}  // namespace
}  // namespace nictune::testing
