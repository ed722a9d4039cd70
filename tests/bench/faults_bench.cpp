#include "knobs/base/ranges.h"
#include "tests/bench/bench.h"
#include "tests/support/random_faults.h"

namespace nictune::testing {
namespace {

void bench_faults() {
  const int runs = bench_size("FAULTS", 1000);
  const FaultTally tally = run_random_faults(bench_size("FIRST_SEED", 1), runs);
  if (!tally.failures.empty()) throw std::runtime_error(join(tally.failures, "\n"));
  report("random fault runs", fmt::format("{}, with no node split and no exit code that lies", runs));
  report("ended wholly before, wholly after", fmt::format("{}, {}", tally.ended_before, tally.ended_after));
  report("runs by exit code",
         join(mapped(tally.by_exit, [](const auto& item) { return fmt::format("{}: {}", item.first, item.second); })));
}

const Benchmark kFaultsBenchmark("faults", bench_faults);

}  // namespace
}  // namespace nictune::testing
