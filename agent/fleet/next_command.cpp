#include "agent/fleet/next_command.h"

#include "knobs/base/ranges.h"

namespace nictune {

std::string fleet_command(std::string_view verb, const Strings& nodes) {
  return fmt::format("nictune fleet {} -w {}", verb, shell_word(fold_names(nodes)));
}

std::string hook_command(const std::string& hook, const std::string& run, const Strings& nodes) {
  return fmt::format("NICTUNE_NODES={} NICTUNE_RUN={} sh -c {}", shell_word(fold_names(nodes)), run, shell_word(hook));
}

std::optional<std::string> advice_for_fleet(std::string_view next, const Strings& nodes) {
  auto words = split(next);
  if (words.size() < 2 || words.front() != "nictune" || includes(words, "--switch")) return std::nullopt;
  if (words.size() == 5 && words.back() == "NODES") return fleet_command(words[2], nodes);
  if (!includes(Strings{"status", "check", "diagnose", "trial"}, words[1])) return std::nullopt;
  const std::string command = fleet_command(words[1], nodes);
  words.erase(words.begin(), words.begin() + 2);
  return words.empty() ? command : command + " " + join(words, " ");
}

}  // namespace nictune
