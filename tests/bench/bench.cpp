#include "tests/bench/bench.h"

#include <iostream>

#include "knobs/base/ranges.h"

namespace nictune::testing {
namespace {

std::map<std::string, void (*)()>& benchmarks() {
  static std::map<std::string, void (*)()> known;
  return known;
}

std::string time_label(Seconds time) {
  return time < Seconds(2) ? fmt::format("{:.1f} ms", time.count() * 1000) : fmt::format("{:.1f} s", time.count());
}

std::string goal_label(double measured, double goal, const std::string& unit) {
  return fmt::format(" (goal: at most {:g}{}{})", goal, unit, measured <= goal ? "" : ", MISSED");
}

int run_benchmarks(const Strings& names) {
  const Strings known = mapped(benchmarks(), [](const auto& item) { return item.first; });
  for (const std::string& name : names.empty() ? known : names) {
    if (!includes(known, name)) {
      throw std::runtime_error(fmt::format("no benchmark is named {}; there are {}", name, join(known)));
    }
    std::cout << "== " << name << '\n' << std::flush;
    benchmarks().at(name)();
  }
  return 0;
}

}  // namespace

Benchmark::Benchmark(const char* name, void (*body)()) noexcept { benchmarks().emplace(name, body); }

Seconds time_of(const Action& action) {
  const Seconds start = uptime();
  action();
  return uptime() - start;
}

std::vector<Seconds> median_times(const std::vector<Action>& actions, int rounds) {
  std::vector<std::vector<Seconds>> times(actions.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < actions.size(); ++i) times[i].push_back(time_of(actions[i]));
  }
  return mapped(times, [](std::vector<Seconds> own) {
    std::ranges::sort(own);
    return own[own.size() / 2];
  });
}

Ran must(const Strings& command, int exit, const Surroundings& surroundings) {
  Ran ran = run(command, surroundings);
  if (ran.exit == exit) return ran;
  throw std::runtime_error(
      fmt::format("{} exited {}, not {}: {:.2000}", join(command, " "), ran.exit, exit, ran.said()));
}

double milliseconds_to_answer(const Strings& command) {
  const auto times = median_times({running(command), running(command + Strings{"--json"}), running({"true"})}, 31);
  return (std::max(times[0], times[1]) - times[2]).count() * 1000;
}

double peak_megabytes(const Strings& command) {
  const Ran ran = run(Strings{"/usr/bin/time", "-f", "%M"} + command);
  return std::stod(std::string(split(ran.err).back())) / 1024;
}

void report(const std::string& what, const std::string& measured) {
  std::cout << what << ": " << measured << '\n' << std::flush;
}

void report_ratio(const std::string& what, Seconds time, Seconds yardstick, std::optional<double> at_most) {
  const double ratio = time / yardstick;
  report(what, fmt::format("{} / {} = {:.2f}x{}", time_label(time), time_label(yardstick), ratio,
                           at_most ? goal_label(ratio, *at_most, "x") : ""));
}

void report_at_most(const std::string& what, double measured, double goal, const std::string& unit) {
  report(what, fmt::format("{:.3g}{}{}", measured, unit, goal_label(measured, goal, unit)));
}

int bench_size(const std::string& name, int usual) {
  return parse_number<int>(environment_variable(("NICTUNE_BENCH_" + name).c_str())).value_or(usual);
}

}  // namespace nictune::testing

int main(int count, char** words) {
  try {
    return nictune::testing::run_benchmarks({words + 1, words + count});
  } catch (const std::exception& error) {
    std::cerr << "nictune-bench: " << error.what() << '\n';
    return 1;
  }
}
