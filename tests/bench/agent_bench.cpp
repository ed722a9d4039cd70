#include <sys/resource.h>

#include <csignal>

#include "tests/bench/bench.h"

namespace nictune::testing {
namespace {

// The defaults of [agent] in config.toml.
constexpr Seconds kPassInterval{120};
constexpr Seconds kFirmwareInterval{900};
constexpr std::size_t kAgentPorts = 8;

// With that of every process that it waited for.
Seconds processor_time_of(const Action& runs_commands) {
  const auto so_far = [] {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
  };
  const auto before = so_far();
  runs_commands();
  return so_far() - before;
}

// Waiting out real intervals would take hours, so the daemon is hurried and its cost spread over the usual ones.
void bench_agent() {
  const VirtualNode node({"--storage"});
  must(node.command({"apply", "lossless", "--set", "rp_time_reset=100", "--yes", "--override", "a benchmark"}));
  const std::size_t queries_before = node.launches();
  const Seconds with_firmware = processor_time_of([&] { must(node.command({"agent", "--once"})); });

  node.write("etc/nictune/config.toml", "[agent]\ninterval = \"0.1s\"\n");
  const auto passes = [&] { return node.launches("ethtool") / kAgentPorts - 1; };
  const auto wanted = static_cast<std::size_t>(bench_size("AGENT_PASSES", 100));
  Ran daemon;
  const Seconds all_passes = processor_time_of([&] {
    Background agent(Strings{"/usr/bin/time", "-f", "%M"} + node.command({"agent"}));
    if (!eventually([&] { return passes() >= wanted; }, Seconds(10.0 * static_cast<double>(wanted)))) {
      throw std::runtime_error("the agent makes no passes");
    }
    agent.signal(SIGINT);  // which time ignores
    daemon = agent.wait();
  });
  if (daemon.exit != 0 || node.launches() != queries_before + kAgentPorts) {
    throw std::runtime_error("the agent failed, or asked firmware again: " + daemon.said());
  }

  const Seconds one_pass = all_passes / static_cast<double>(passes());
  report("CPU time of a pass, tools included", fmt::format("{:.0f} ms; {:.0f} ms when it reads flash",
                                                           one_pass.count() * 1000, with_firmware.count() * 1000));
  report_at_most("idle share of a core, at the default intervals",
                 100 * (one_pass / kPassInterval + (with_firmware - one_pass) / kFirmwareInterval), 0.1, "%");
  report_at_most(fmt::format("peak memory over {} passes", passes()),
                 std::stod(std::string(split(daemon.err).back())) / 1024, 20, " MB");
}

const Benchmark kAgentBenchmark("agent", bench_agent);

}  // namespace
}  // namespace nictune::testing
