#include "tests/rig/node/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tests/rig/node/live.h"
#include "tests/rig/node/qos.h"

namespace rig {
namespace {

std::string shown_value(const std::optional<fs::path>& file) { return file ? read_line(*file).value_or("-") : "-"; }

std::string live_value(const Node& node, const Function& function, std::string_view parameter) {
  const auto* knob = std::ranges::find(knobs, parameter, &Knob::parameter);
  return shown_value(knob == knobs.end() ? std::nullopt : live_file(node, function, *knob));
}

std::string flash_lines(const Slot& slot) {
  std::string text;
  for (const auto& [type, bytes] : changed_settings(slot.firmware)) {
    const std::vector<uint8_t> octets(bytes.begin(), bytes.end());
    text += fmt::format("flash {} {} {:02x}\n", slot.firmware.filename().string(), type, fmt::join(octets, ""));
  }
  return text;
}

std::string live_lines(const Node& node, const Function& function) {
  const fs::path folder =
      node.shape().live == LiveInterface::ofed ? node.net(function) / "ecn" : node.debugfs(function) / "cc_params";
  std::string text;
  for (const fs::path& file : live_files(node, function)) {
    text +=
        fmt::format("live {} {} {}\n", function.address, file.lexically_relative(folder).string(), shown_value(file));
  }
  return text;
}

std::string qos_line(const Node& node, const Function& function) {
  std::string text = fmt::format("qos {} mtu {} pfc {:#04x} dscp", function.netdev,
                                 shown_value(node.net(function) / "mtu"), pfc_mask(node, function));
  for (const auto& [dscp, priority] : dscp_table(node, function)) text += fmt::format(" {}:{}", dscp, priority);
  return text + '\n';
}

}  // namespace

std::string dump(const Node& node, std::vector<std::string> parameters) {
  if (parameters.empty()) {
    for (const Knob& knob : knobs) parameters.emplace_back(knob.parameter);
  }
  const FlashLayout layout(node.shape());
  std::string text;
  for (const Slot& slot : node.slots()) {
    if (!node.is_on_bus(slot)) continue;
    for (const Function& function : slot.physical_functions) {
      for (const std::string& parameter : parameters) {
        text += fmt::format("{} {} {} {} {}\n", function.address, parameter, live_value(node, function, parameter),
                            layout.value(slot.firmware, Layer::current, parameter, function.port),
                            layout.value(slot.firmware, Layer::next_boot, parameter, function.port));
      }
    }
  }
  return text;
}

std::string snapshot(const Node& node) {
  std::string text;
  for (const Slot& slot : node.slots()) {
    text += flash_lines(slot);
    if (!node.is_on_bus(slot)) continue;
    for (const Function& function : slot.physical_functions) text += live_lines(node, function);
    for (const Function& function : slot.all_functions()) text += qos_line(node, function);
  }
  return text;
}

}  // namespace rig
