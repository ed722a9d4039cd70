// Every command that runs a tool, in text and JSON, against its floor, on nodes of each size and speed.
#include <thread>

#include "tests/bench/node_race.h"

namespace nictune::testing {
namespace {

constexpr Seconds kSampleWindow{0.01};
constexpr int kBenchmarkRunsOfATrial = 5;  // a warm-up, and two rounds of the baseline and one candidate

class SizeRace {
 public:
  SizeRace(int cards, int latency_ms)
      : race_(cards, latency_ms),
        title_(fmt::format("{:2} cards, {:2} ms, ", cards, latency_ms)),
        rounds_(bench_size("ROUNDS", latency_ms > 0 ? 5
                                     : cards > 8    ? 15
                                                    : 41)) {
    race_.apply()();
  }

  void run() {
    const auto changes = median_times({race_.baseline("floor-apply"), race_.apply(), race_.nictune({"rollback"}),
                                       race_.apply({"--json"}), race_.nictune({"rollback", "--json"})},
                                      rounds_);
    report_ratio(title_ + "apply", std::max(changes[1], changes[3]), changes[0], 1.15);
    report_ratio(title_ + "rollback", std::max(changes[2], changes[4]), changes[0], 1.15);
    compare("diff", [&](const Strings& form) { return race_.diff(form); }, race_.baseline("floor-read"), 1.1);
    compare("status", plain({"status"}), race_.reading("named-read", all_knobs()));
    compare("blame --refresh", plain({"blame", "--refresh"}), race_.reading("floor-read", all_knobs()));
    compare(
        "apply --dry-run", [&](const Strings& form) { return race_.apply(Strings{"--dry-run"} + form); },
        race_.reading("floor-read", tunable_knobs()));
    compare("check against status", plain({"check"}, 1), race_.nictune({"status"}), 1.5);
    compare_with_tools("check", plain({"check"}, 1));
    const std::string window = format_duration(kSampleWindow);
    compare_with_tools("diagnose", plain({"diagnose", "--window", window}), waiting_for_window);
    compare_with_tools("capture", afresh("capture", {"capture", race_.node().root() / "capture", "--window", window}),
                       waiting_for_window);
    compare_with_tools("agent --once", afresh("run/nictune/agent.json", {"agent", "--once"}));
    time_trial();
  }

 private:
  using InForm = std::function<Action(const Strings& form)>;

  static void waiting_for_window() { std::this_thread::sleep_for(kSampleWindow); }

  InForm plain(const Strings& arguments, int exit = 0) const {
    return [=, this](const Strings& form) { return race_.nictune(form + arguments, exit); };
  }

  // Removes what its last run left.
  InForm afresh(const std::string& leftover, const Strings& arguments) const {
    return [=, this](const Strings& form) -> Action {
      return [=, this] {
        std::filesystem::remove_all(race_.node().root() / leftover);
        race_.nictune(form + arguments)();
      };
    };
  }

  void compare(const std::string& what, const InForm& command, const Action& floor,
               std::optional<double> goal = std::nullopt) const {
    const auto times = median_times({floor, command({}), command({"--json"})}, rounds_);
    report_ratio(title_ + what, std::max(times[1], times[2]), times[0], goal);
  }

  void compare_with_tools(const std::string& what, const InForm& command, const Action& also = [] {}) const {
    compare(what, command, [&, tools = race_.tools_of(command({}))] {
      tools();
      also();
    });
  }

  // Beside a real benchmark's seconds, what counts is the time that a trial adds to each run.
  void time_trial() const {
    const Strings benchmark{"nictune-rig", "nccl", race_.node().root(), "--seconds", "0"};
    const InForm trial = plain(Strings{"trial", "--sweep", "rp_ai_rate=50", "--rounds", "2", "--"} + benchmark);
    const auto times = median_times({running(benchmark), trial({}), trial({"--json"})}, 3);
    const Seconds added = std::max(times[1], times[2]) / kBenchmarkRunsOfATrial - times[0];
    report(title_ + "trial", fmt::format("adds {:.0f} ms to each run of the benchmark", added.count() * 1000));
  }

  NodeRace race_;
  std::string title_;
  int rounds_;
};

void every_size() {
  for (const int cards : {1, 8, 32}) {
    for (const int latency : {0, 3, 10}) {
      if (bench_size("CARDS", cards) == cards && bench_size("LATENCY", latency) == latency)
        SizeRace(cards, latency).run();
    }
  }
}

const Benchmark kSizes("sizes", every_size);

}  // namespace
}  // namespace nictune::testing
