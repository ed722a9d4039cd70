// A fleet of eight-NIC nodes against bare clush, and the head alone under replayed replies.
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

void time_fleet_surveys(const VirtualFleet& fleet, const NodeView& head) {
  for (const Strings& arguments : {Strings{"status"}, Strings{"check"}, Strings{"history"}}) {
    const Strings command = head.command(Strings{"fleet"} + arguments + Strings{"-w", fleet.all()});
    const int exit = run(command).exit == 1 && arguments.front() == "check" ? 1 : 0;  // findings are a proper result
    const auto times =
        median_times({[&] { must(command, exit); }, [&] { must(command + Strings{"--json"}, exit); }}, 3);
    report_ratio(fmt::format("fleet {}, JSON against text", arguments.front()), times[1], times[0]);
  }
}

void fleet_against_clush() {
  const int nodes = bench_size("NODES", 1024);
  const int rounds = nodes <= kFewNodes ? 3 : 1;
  const VirtualFleet fleet({.nodes = nodes, .cards = 8});
  const std::string on_node =
      fmt::format("{} --root {}/%h", shell_word(nictune_program()), fleet.nodes_folder().string());
  const NodeView head = fleet.add_head("direct", on_node);
  const auto ours = [&](const Strings& arguments, int exit) { must(head.command(Strings{"fleet"} + arguments), exit); };
  const auto bare = [&](const std::string& arguments, int exit) {
    must({"clush", "-R", "exec", "-S", "-w", fleet.all(), on_node + " " + arguments}, exit);
  };
  report("nodes", fmt::format("{}, of eight NICs each", nodes));

  bare("diff allreduce", 1);  // a node's first command creates its journal
  const auto diffs = median_times(
      {[&] { ours({"diff", "allreduce", "-w", fleet.all()}, 1); }, [&] { bare("diff allreduce", 1); }}, rounds);
  report_ratio("fleet diff against clush nictune diff", diffs[0], diffs[1], 1.2);

  std::vector<Action> passes{[&] { ours(fleet.apply(), 0); }, [&] { require_every_node(fleet, nodes, "new"); },
                             [&] { ours({"rollback"}, 0); }, [&] { require_every_node(fleet, nodes, "old"); },
                             [&] { bare("apply allreduce --yes --override 'a test'", 0); }};
  if (rounds > 1) passes.emplace_back([&] { bare("rollback", 0); });
  const auto changes = median_times(passes, rounds);
  report_ratio("fleet apply against clush nictune apply", changes[0], changes[4], 2);
  report_ratio("fleet rollback against clush nictune apply", changes[2], changes[4]);
  report("split nodes", "none after the apply, none after the rollback");
  if (nodes <= kFewNodes) time_fleet_surveys(fleet, head);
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
