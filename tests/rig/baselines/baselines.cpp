#include "tests/rig/baselines/baselines.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "tests/rig/node/knobs.h"
#include "tests/rig/node/processes.h"

namespace rig {
namespace {

using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// For each pattern, the arguments of the calls that it makes on one card.
std::map<std::string, std::vector<Words>> calls_by_pattern(const Words& settings, unsigned ports) {
  Words names, all_knobs;
  std::vector<Words> single_sets;
  for (const std::string& setting : settings) {
    names.push_back(setting.substr(0, setting.find('=')));
    single_sets.push_back({"-y", "set", setting});
  }
  for (unsigned port = 1; port <= ports; ++port) {
    for (const Knob& knob : knobs) all_knobs.push_back(fmt::format("{}_P{}", knob.parameter, port));
  }
  const Words query{"q"}, all_layers{"-e", "q"}, set = Words{"-y", "set"} + settings;
  return {{"loop-read", {query}},
          {"loop-apply", single_sets},
          {"full-read", {all_layers}},
          {"full-apply", {all_layers, set}},
          {"named-read", {all_layers + names}},
          {"named-apply", {all_layers + names, set}},
          {"floor-read", {query + names}},
          {"floor-apply", {query + all_knobs, set, query + all_knobs}}};
}

void run_tool(Words command) {
  pid_t tool = 0;
  errno = posix_spawn(&tool, command.front().c_str(), nullptr, nullptr, argument_vector(command).data(), environ);
  check(-errno, command.front());
  int status = 0;
  check(waitpid(tool, &status, 0), "waitpid");
  if (status != 0) throw std::runtime_error(fmt::format("{} failed on {}", command.front(), command.at(2)));
}

}  // namespace

std::vector<std::string> baseline_patterns() {
  Words patterns;
  for (const auto& [pattern, calls] : calls_by_pattern({}, 0)) patterns.push_back(pattern);
  return patterns;
}

void run_baseline(const Node& node, const std::string& pattern, const std::vector<std::string>& settings) {
  const fs::path renamed = node.root() / "usr/bin/mlxconfig";
  const fs::path tool = fs::exists(renamed) ? renamed : node.root() / "usr/bin/mstconfig";
  const std::vector<Words> calls = calls_by_pattern(settings, node.shape().ports).at(pattern);
  const auto visit = [&](const std::string& device) {
    for (const Words& call : calls) run_tool(Words{tool, "-d", device} + call);
  };
  const std::launch when = pattern.starts_with("loop-") ? std::launch::deferred : std::launch::async;
  std::vector<std::future<void>> visits;
  for (const Slot& slot : node.slots()) {
    if (slot.role != Role::compute || !node.is_on_bus(slot)) continue;
    visits.push_back(std::async(when, visit, slot.physical_functions.front().address));
  }
  for (std::future<void>& card : visits) card.get();
}

}  // namespace rig
