// Benchmarks print what they measure, beside the goal. They fail only if the program gives a wrong result.
#pragma once

#include "tests/support/virtual_node.h"

namespace nictune::testing {

// At namespace scope: adds `./run bench NAME`.
struct Benchmark {
  Benchmark(const char* name, void (*body)()) noexcept;
};

using Action = std::function<void()>;

// The median time of each action, over rounds in which they take turns, so that the machine's drift favours none.
std::vector<Seconds> median_times(const std::vector<Action>& actions, int rounds);
Seconds time_of(const Action& action);

// Throws unless the command exits as expected.
Ran must(const Strings& command, int exit = 0, const Surroundings& surroundings = {});

inline Action running(const Strings& command, int exit = 0) {
  return [=] { must(command, exit); };
}
// The slower of text and JSON, less the time to start `true` in the same way.
double milliseconds_to_answer(const Strings& command);
// The largest resident size of the command or of any child that it waited for.
double peak_megabytes(const Strings& command);

void report(const std::string& what, const std::string& measured);
// "what: 12.0 ms / 10.0 ms = 1.20x (goal: at most 1.1x, MISSED)".
void report_ratio(const std::string& what, Seconds time, Seconds yardstick,
                  std::optional<double> at_most = std::nullopt);
void report_at_most(const std::string& what, double measured, double goal, const std::string& unit);

// NICTUNE_BENCH_<NAME> from the environment, for a shorter or longer run than `usual`.
int bench_size(const std::string& name, int usual);

}  // namespace nictune::testing
