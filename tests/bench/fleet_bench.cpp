// A fleet of eight-NIC nodes against bare clush, and the head alone under replayed replies.
#include <set>

#include "knobs/base/ranges.h"
#include "tests/bench/bench.h"
#include "tests/support/virtual_fleet.h"

namespace nictune::testing {
namespace {

constexpr int kFewNodes = 64;  // up to here a pass is cheap enough to repeat

void require_every_node(const VirtualFleet& fleet, int nodes, const std::string& state) {
  const std::string states = fleet.states();
  if (states != join(Strings(static_cast<std::size_t>(nodes), state), " ")) {
    throw std::runtime_error(fmt::format("not every node is {}: {:.2000}", state, states));
  }
}

// The head's commands, and bare clush running the single-node ones.
class FleetRace {
 public:
  explicit FleetRace(int nodes)
      : nodes_(nodes),
        rounds_(nodes <= kFewNodes ? 5 : 1),
        fleet_({.nodes = nodes, .cards = 8}),
        on_node_(fmt::format("{} --root {}/%h", shell_word(nictune_program()), fleet_.nodes_folder().string())),
        head_(fleet_.add_head("direct", on_node_)) {}

  void run() const {
    bare({"diff", "allreduce"}, 1)();  // a node's first command creates its journal
    compare({"diff", "allreduce"}, 1, 1.2);
    compare_changes();
    compare({"status"});
    compare({"check"}, 1);
    compare({"history"});
    compare({"diagnose", "--window", "10ms"});
  }

 private:
  Action ours(const Strings& arguments, int exit = 0) const {
    return running(head_.command(Strings{"fleet"} + arguments), exit);
  }

  Action bare(const Strings& arguments, int exit = 0) const {
    return running({"clush", "-R", "exec", "-S", "-w", fleet_.all(), on_node_ + " " + join(arguments, " ")}, exit);
  }

  void report_against_clush(const std::string& verb, Seconds time, Seconds yardstick,
                            std::optional<double> goal = std::nullopt) const {
    report_ratio(fmt::format("{} nodes, fleet {} against bare clush", nodes_, verb), time, yardstick, goal);
  }

  void compare(const Strings& arguments, int exit = 0, std::optional<double> goal = std::nullopt) const {
    const Strings on_all = arguments + Strings{"-w", fleet_.all()};
    const auto times =
        median_times({bare(arguments, exit), ours(on_all, exit), ours(on_all + Strings{"--json"}, exit)}, rounds_);
    report_against_clush(arguments.front(), std::max(times[1], times[2]), times[0], goal);
  }

  void compare_changes() const {
    const Action all_new = [&] { require_every_node(fleet_, nodes_, "new"); };
    const Action all_old = [&] { require_every_node(fleet_, nodes_, "old"); };
    const auto times = median_times(
        {bare({"apply", "allreduce", "--yes", "--override", "x"}), bare({"rollback"}), ours(fleet_.apply()), all_new,
         ours({"rollback"}), all_old, ours(fleet_.apply({"--json"})), ours({"resume"}), ours({"rollback", "--json"})},
        rounds_);
    report_against_clush("apply", std::max(times[2], times[6]), times[0], 2);
    report_against_clush("rollback", std::max(times[4], times[8]), times[1]);
    report_ratio("fleet resume, which is confirm's pass too, against fleet apply", times[7], times[6]);
    report("split nodes", "none after the apply, none after the rollback");
  }

  int nodes_;
  int rounds_;
  VirtualFleet fleet_;
  std::string on_node_;
  NodeView head_;
};

void fleet_against_clush() {
  for (const int nodes : std::set{bench_size("NODES", 8), bench_size("NODES", 1024)}) FleetRace(nodes).run();
}

struct ReplayCost {
  Seconds time;
  double megabytes = 0;
};

// Python finds the worker under $HOME, the one such variable that a head running as root hands on to clush.
class Replay {
 public:
  Replay() {
    const Path recordings = fleet_.path() / "recordings";
    std::filesystem::create_directory(recordings);
    fleet_.trap(1, "any", fmt::format("served=yes; serve | tee {}/$step", recordings.string()));
    must(fleet_.command({"status", "-w", fleet_.all()}));
    must(fleet_.command(fleet_.apply()));
    const Ran site =
        must({"/usr/bin/python3", "-c", "import site; print(site.getusersitepackages())"}, 0, {.environment = {home_}});
    write_file(Path(trim(site.out)) / "replay_worker.py",
               read_trimmed(source_file("tests/bench/replay_worker.py")).value());
    config_ = fmt::format("[fleet]\ncommand = {}\nclush_options = [\"-R\", \"replay_worker\"]\nlease = \"1d\"\n",
                          to_text(recordings.string()));
  }

  // On a new head, which must report all nodes as one group in `state`.
  ReplayCost measure(const std::string& verb, int nodes, const std::string& state) const {
    const NodeView head(fleet_.path() / fmt::format("{}-{}", verb, nodes));
    head.write("etc/nictune/config.toml", config_);
    const std::string set = fmt::format("gpu[00001-{:05}]", nodes);
    const Path output = head.root() / "output";
    const Strings command =
        head.command(Strings{"fleet"} + (verb == "apply" ? fleet_.apply({}, set) : Strings{verb, "-w", set}));
    ReplayCost cost;
    cost.time = time_of([&] {
      cost.megabytes = peak_megabytes(Strings{"env", home_, "sh", "-c", "exec \"$@\" >\"$0\" 2>&1", output} + command);
    });
    const std::string said = read_trimmed(output).value_or("");
    if (!said.starts_with(fmt::format("{} ({}): {}\n", set, nodes, state))) {
      throw std::runtime_error(said.substr(0, 2000));
    }
    return cost;
  }

 private:
  VirtualFleet fleet_{{.nodes = 1, .cards = 8}};
  std::string home_ = "HOME=" + fleet_.path().string();
  std::string config_;
};

void fleet_replay() {
  const int many = bench_size("REPLIES", 16384);
  const Replay replay;
  for (const auto& [verb, state] : {std::pair("status", "read"), std::pair("apply", "applied")}) {
    const ReplayCost quarter = replay.measure(verb, many / 4, state);
    const ReplayCost whole = replay.measure(verb, many, state);
    report_at_most(fmt::format("fleet {}, peak memory at {} nodes", verb, many), whole.megabytes, 500, " MB");
    report_ratio(fmt::format("fleet {}, time at {} against {} nodes (linear is 4x)", verb, many, many / 4), whole.time,
                 quarter.time, 5);
  }
}

const Benchmark kFleetBenchmark("fleet", fleet_against_clush);
const Benchmark kFleetReplayBenchmark("fleet-replay", fleet_replay);

}  // namespace
}  // namespace nictune::testing
