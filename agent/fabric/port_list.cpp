#include "agent/fabric/port_list.h"

#include <algorithm>
#include <cstdint>

namespace nictune {
namespace {

constexpr std::string_view kNumerals = "0123456789";
constexpr std::size_t kLongestListItem = 64;

std::size_t start_of_last_number(std::string_view name) { return name.find_last_not_of(kNumerals) + 1; }

// Appends `prefix` followed by each name that `rest` stands for. `rest` may hold several ranges: "1-2s0-3".
bool expand_ranges(const std::string& prefix, std::string_view rest, Strings& names) {
  const auto dash = rest.find('-');
  if (dash == std::string_view::npos) {
    names.push_back(prefix + std::string(rest));
    return names.size() <= kMostInterfaces;
  }
  const auto start = start_of_last_number(rest.substr(0, dash));
  const auto end = std::min(rest.find_first_not_of(kNumerals, dash + 1), rest.size());
  const auto first = parse_number<std::uint32_t>(rest.substr(start, dash - start));
  const auto last = parse_number<std::uint32_t>(rest.substr(dash + 1, end - dash - 1));
  if (!first || !last || *first > *last) {
    // A bond may be called "to-rack2" or "rack2-1", but a port's dash is always a range.
    const std::string literal = prefix + std::string(rest.substr(0, dash + 1));
    return !literal.starts_with("swp") && expand_ranges(literal, rest.substr(dash + 1), names);
  }
  for (std::uint64_t number = *first; number <= *last; ++number) {
    if (!expand_ranges(fmt::format("{}{}{}", prefix, rest.substr(0, start), number), rest.substr(end), names)) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<Strings> expand_nvue_list(std::string_view list) {
  Strings names;
  for (const auto item : split(list, ", ")) {
    // A bare number continues the name before it.
    const bool continues = !names.empty() && item.find_first_not_of("0123456789-") == std::string_view::npos;
    const std::string prefix = continues ? names.back().substr(0, start_of_last_number(names.back())) : "";
    if (prefix.size() + item.size() > kLongestListItem || !expand_ranges(prefix, item, names)) return std::nullopt;
  }
  if (names.empty()) return std::nullopt;
  return names;
}

std::string fold_nvue_list(Strings names) {
  std::ranges::sort(names, natural_less);
  const auto successor = [](const std::string& name) {
    const auto start = start_of_last_number(name);
    const auto number = parse_number<std::uint32_t>(std::string_view(name).substr(start));
    return number ? name.substr(0, start) + std::to_string(*number + 1) : "";
  };
  Strings runs;
  for (std::size_t first = 0, last = 0; first < names.size(); first = ++last) {
    while (last + 1 < names.size() && names[last + 1] == successor(names[last])) ++last;
    runs.push_back(names[first] + (first == last ? "" : "-" + names[last].substr(start_of_last_number(names[last]))));
  }
  return join(runs, ",");
}

bool is_front_panel(std::string_view name) {
  if (!name.starts_with("swp")) return false;
  name.remove_prefix(3);
  const auto lane = name.find('s');
  return parse_number<std::uint16_t>(name.substr(0, lane)) &&
         (lane == std::string_view::npos || parse_number<std::uint16_t>(name.substr(lane + 1)));
}

std::vector<std::pair<std::string, const SwitchPort*>> ports_to_check(const SwitchModel& model,
                                                                      const SwitchOptions& options) {
  std::map<std::string, const SwitchPort*, decltype(&natural_less)> chosen(natural_less);
  if (!options.ports.empty()) {
    const auto names = expand_nvue_list(options.ports);
    if (!names || !std::ranges::all_of(*names, is_front_panel)) {
      throw Error(Exit::usage,
                  fmt::format("--switch-ports {}: not a list of at most {} switch ports, such as swp1-32,swp33s0-1",
                              printable(options.ports), kMostInterfaces),
                  "nictune check --switch FILE --switch-ports swp1-32");
    }
    for (const auto& name : *names) chosen[name] = &model.any_other_port;
  }
  for (const auto& [name, port] : model.ports) {
    const bool asked_for = options.ports.empty() ? port.carries_traffic : chosen.contains(name);
    if (asked_for || name.starts_with(kUnnamedPort)) chosen[name] = &port;
  }
  if (chosen.empty()) chosen[""] = &model.any_other_port;
  return {chosen.begin(), chosen.end()};
}

}  // namespace nictune
