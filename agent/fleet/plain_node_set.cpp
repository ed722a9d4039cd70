#include "agent/fleet/plain_node_set.h"

namespace nictune {
namespace {

constexpr std::string_view kHostNameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";

// "dgx[1-3,7]-ib" or "login".
bool add_family(std::string_view family, Strings& nodes) {
  const std::size_t open = family.find('[');
  const std::size_t close = family.find(']', open);
  if (close == std::string_view::npos) {
    nodes.emplace_back(family);
    return true;
  }
  for (const std::string_view range : split(family.substr(open + 1, close - open - 1), ",")) {
    const std::string_view start = range.substr(0, range.find('-'));
    const auto first = parse_number<std::uint32_t>(start);
    const auto last = parse_number<std::uint32_t>(range.substr(range.find('-') + 1));  // npos + 1 is 0
    if (!first || !last || *last < *first || nodes.size() + (*last - *first) >= kMostNodes) return false;
    for (std::uint64_t number = *first; number <= *last; ++number) {
      nodes.push_back(
          fmt::format("{}{:0{}}{}", family.substr(0, open), number, start.size(), family.substr(close + 1)));
    }
  }
  return true;
}

}  // namespace

std::optional<Strings> expand_plain_node_set(std::string_view node_set) {
  Strings nodes;
  for (std::size_t start = 0, end = 0; start < node_set.size(); start = end + 1) {
    end = node_set.find_first_of(",[", start);
    if (end != std::string_view::npos && node_set[end] == '[') end = node_set.find(',', node_set.find(']', end));
    end = std::min(end, node_set.size());
    if (!add_family(node_set.substr(start, end - start), nodes)) return std::nullopt;
  }
  for (const std::string& node : nodes) {
    if (node.empty() || node.front() == '-' || node.find_first_not_of(kHostNameLetters) != std::string::npos) {
      return std::nullopt;
    }
  }
  return !nodes.empty() && fold_names(nodes) == node_set ? std::optional(nodes) : std::nullopt;
}

}  // namespace nictune
