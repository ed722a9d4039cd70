#include <algorithm>

#include "agent/fabric/chain.h"

namespace nictune {
namespace {

std::string_view device_at(std::string_view step) {
  if (step == "send" || step == "slow-down") return "sender";
  return step == "notify" ? "receiver" : "switch";
}

// What travels to the device of this step from the one before.
std::string_view packet_into(std::string_view step) {
  if (step == "classify") return "data";
  return step == "notify" ? "marked data" : "CNP";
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
    for (const auto& command : link.mend) drawing += "  " + printable(command) + "\n";
  }
  return drawing;
}

}  // namespace nictune
