#include "tests/rig/load/nccl.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <thread>

#include "tests/rig/load/flow.h"
#include "tests/rig/load/nccl_log.h"
#include "tests/rig/node/live.h"

namespace rig {
namespace {

// Even the shortest run moves this much load, so that its ports count as loaded over a window of a few seconds.
constexpr Seconds least_load{0.1};

// Whether every compute port runs with KNOB=VALUE.
bool holds_everywhere(const std::vector<Node>& nodes, std::string_view condition) {
  const size_t equals = condition.find('=');
  const auto* knob = std::ranges::find(knobs, condition.substr(0, equals), &Knob::debugfs);
  if (knob == knobs.end() || equals == std::string_view::npos) {
    throw std::invalid_argument(fmt::format("'{}' is not KNOB=VALUE with a knob such as rp_time_reset", condition));
  }
  const std::string wanted = std::to_string(parse<uint32_t>(condition.substr(equals + 1)));
  bool seen = false;
  for (const Node& node : nodes) {
    for (const Function& function : node.working_functions()) {
      const auto file = live_file(node, function, *knob);
      if (file && read_line(*file) != wanted) return false;
      seen = seen || file;
    }
  }
  return seen;
}

bool any_holds(const std::vector<Node>& nodes, const std::vector<std::string>& conditions) {
  return std::ranges::count_if(conditions, [&](const std::string& text) { return holds_everywhere(nodes, text); }) > 0;
}

double gain_factor(const std::vector<Node>& nodes, const std::vector<std::string>& gains) {
  double factor = 1;
  for (const std::string_view gain : gains) {
    const size_t colon = gain.find(':');
    if (colon == std::string_view::npos) {
      throw std::invalid_argument(fmt::format("'{}' is not KNOB=VALUE:PERCENT", gain));
    }
    const auto percent = parse<double>(gain.substr(colon + 1));
    if (holds_everywhere(nodes, gain.substr(0, colon))) factor *= 1 + percent / 100;
  }
  return factor;
}

// Counts from zero.
unsigned take_run_number(const Node& node) {
  const Update update(node.root());
  const fs::path counter = node.root() / "rig/nccl-runs";
  if (!fs::exists(counter)) put_line(counter, "0");
  const auto run = parse<unsigned>(required_line(counter));
  update.replace(counter, fmt::format("{}\n", run + 1));
  return run;
}

double chance_factor(const Benchmark& benchmark, unsigned run) {
  std::seed_seq seeds{benchmark.seed, run};
  std::mt19937_64 generator(seeds);
  return (1 + benchmark.noise * std::normal_distribution<>()(generator)) * (1 + benchmark.drift * run);
}

void print_now(const std::string& text) {
  fmt::print("{}", text);
  std::fflush(stdout);
}

}  // namespace

int run_benchmark(const Benchmark& benchmark) {
  const std::vector<Node> nodes = Node::open_all(benchmark.roots);
  Load load = parse_load({benchmark.scenario});
  if (any_holds(nodes, benchmark.pauses_when)) load.paused = true;
  if (any_holds(nodes, benchmark.loss_when)) load.add_loss();
  const double gain = gain_factor(nodes, benchmark.gains);
  const double peak = benchmark.busbw * gain * chance_factor(benchmark, take_run_number(nodes.front()));

  std::vector<std::string> hosts;
  hosts.reserve(nodes.size());
  for (const Node& node : nodes) hosts.push_back(node.root().filename());
  const NcclLog log(hosts);
  print_now(log.preamble());
  std::this_thread::sleep_for(Seconds(benchmark.startup));
  if (benchmark.fail) {
    print_now(log.failure());
    return 3;
  }
  print_now(log.heading());
  if (benchmark.hang) {
    for (;;) pause();
  }
  const Seconds duration(benchmark.seconds);
  Flow(nodes, {}, load).run(duration, std::max(duration, least_load));
  constexpr double slowest = 0.01;  // noise and drift must not make a time negative
  print_now(log.results(std::max(peak, slowest), benchmark.wrong ? NcclLog::Values::wrong : NcclLog::Values::right));
  return benchmark.wrong ? 1 : 0;
}

}  // namespace rig
