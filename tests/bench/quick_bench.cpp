// The commands that run no tool, on a node with no journal and with a page of history.
#include "tests/bench/node_race.h"

namespace nictune::testing {
namespace {

constexpr int kPageOfHistory = 20;

void commands_without_tools() {
  for (const int cards : {1, 8, 32}) {
    NodeRace race(cards, 0);
    const auto time = [&](const std::string& journal, const Strings& arguments) {
      report_at_most(fmt::format("{:2} cards, {}, {}", cards, journal, join(arguments, " ")),
                     milliseconds_to_answer(race.node().command(arguments)), 10, " ms");
    };
    for (const Strings& arguments :
         std::vector<Strings>{{"--help"}, {"knobs"}, {"profiles"}, {"profiles", "lossy"}, {"history"}}) {
      time("no journal", arguments);
    }
    for (int entry = 1; entry < kPageOfHistory; ++entry) race.apply()();
    race.apply({"--confirm-within", "1m"})();
    for (const Strings& arguments : std::vector<Strings>{
             {"confirm"}, {"recover"}, {"history"}, {"history", "1"}, {"history", "--verify"}, {"blame"}}) {
      time("20 applies", arguments);
    }
  }
}

const Benchmark kQuick("quick", commands_without_tools);

}  // namespace
}  // namespace nictune::testing
