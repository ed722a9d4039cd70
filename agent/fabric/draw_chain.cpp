#include <algorithm>

#include "agent/fabric/chain.h"

namespace nictune {
namespace {

constexpr std::size_t kDrawingWidth = 80;

std::string_view device_at(std::string_view step) {
  if (step == "send" || step == "slow-down") return "sender";
  return step == "notify" ? "receiver" : "switch";
}

// What travels to the device of this step from the one before.
std::string_view packet_into(std::string_view step) {
  if (step == "classify") return "data";
  return step == "notify" ? "marked data" : "CNP";
}

// Breaks at spaces, or else after a comma. `continued` ends each line but the last.
std::string wrap_beside(std::string margin, const std::string& next_margin, std::string_view text,
                        std::string_view continued = "") {
  std::string lines;
  while (margin.size() + text.size() > kDrawingWidth) {
    const std::size_t room = kDrawingWidth - margin.size() - continued.size();
    auto end = text.find_last_of(' ', room - 1);
    if (end == std::string_view::npos) end = text.find_last_of(',', room - 1);
    end = end == std::string_view::npos ? room : end + 1;
    lines +=
        fmt::format("{}{}{}\n", margin, continued.empty() ? trim(text.substr(0, end)) : text.substr(0, end), continued);
    // A shell would take a margin inside a word for the end of that word.
    margin = continued.empty() || text[end - 1] == ' ' ? next_margin : "";
    text.remove_prefix(end);
  }
  return fmt::format("{}{}{}\n", lines, margin, text);
}

}  // namespace

std::string draw_chain(const Chain& chain) {
  const std::string title = "The path of a packet, its ECN mark and the CNP";
  std::string drawing = wrap_beside("", "  ", chain.where.empty() ? title : title + ", for " + printable(chain.where));
  std::string_view device;
  for (const ChainLink& link : chain.links) {
    const bool arrives = device != device_at(link.step);
    if (arrives && !device.empty()) drawing += fmt::format("     v {}\n", packet_into(link.step));
    device = device_at(link.step);
    const char* sign = link.grade == Grade::pass ? "ok" : link.grade == Grade::fail ? "BROKEN" : "?";
    const std::string margin =
        fmt::format("  {:<9}{:<7}{:<10.9}", arrives ? device : "   |", sign, printable(link.step));
    drawing += wrap_beside(margin, fmt::format("{:<{}}", "     |", margin.size()), printable(link.detail));
  }
  for (const ChainLink& link : chain.links) {
    if (link.grade != Grade::fail || link.mend.empty()) continue;
    drawing += wrap_beside("", "", fmt::format("To mend '{}':", printable(link.step)));
    for (const auto& command : link.mend) drawing += wrap_beside("  ", "    ", printable(command), "\\");
  }
  return drawing;
}

}  // namespace nictune
