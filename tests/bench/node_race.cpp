#include "tests/bench/node_race.h"

#include "knobs/base/parallel.h"
#include "knobs/base/ranges.h"
#include "knobs/tools.h"

namespace nictune::testing {

Action NodeRace::apply(const Strings& options) {
  return [this, options] {
    nictune(Strings{"apply", "--yes", "--override", "a benchmark", "--set", "rp_time_reset=" + next_value()} +
            options)();
  };
}

Action NodeRace::baseline(const std::string& pattern) {
  const Strings others =
      pattern.ends_with("read") ? Strings{"RPG_MIN_DEC_FAC_P1=95", "CLAMP_TGT_RATE_P1=1"} : Strings();
  return [this, pattern, others] {
    node_.rig("baselines", Strings{pattern, "RPG_TIME_RESET_P1=" + next_value()} + others);
  };
}

Action NodeRace::reading(const std::string& pattern, const Settings& knobs) const {
  const Strings names = mapped(knobs, [](Setting knob) { return knob->firmware_name + "_P1=0"; });
  return [this, pattern, names] { node_.rig("baselines", Strings{pattern} + names); };
}

Action NodeRace::tools_of(const Action& command) const {
  command();  // a first run also learns what the cards lack
  node_.write("rig/calls.log", "");
  command();
  const std::string log = node_.read("rig/calls.log");
  std::map<std::string, std::vector<Strings>> calls_by_queue;
  std::size_t line = 0;
  for (const std::string_view call : split(log, "\n")) {
    const Strings words = mapped(split(call), [](std::string_view word) { return std::string(word); });
    const auto card = std::ranges::find(words, "-d");
    calls_by_queue[card == words.end() ? std::to_string(++line) : card[1]].push_back(words);
  }
  return [tools = Tools{Root(node_.root())}, queues = mapped(calls_by_queue, [](auto& item) { return item.second; })] {
    in_parallel(queues, [&](const std::vector<Strings>& calls) {
      return mapped(calls, [&](const Strings& words) {
        return tools.run_named(words.front(), {words.begin() + 1, words.end()}).status;
      });
    });
  };
}

}  // namespace nictune::testing
