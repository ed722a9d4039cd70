#include "tests/rig/node/live.h"

#include <fmt/format.h>

namespace rig {
namespace {

bool has_cc_params(const Node& node, const Function& function) {
  return node.shape().live == LiveInterface::debugfs && !function.rdma.empty();
}

// The files that no stored knob stands behind, with their values after boot.
std::map<fs::path, uint32_t> driver_switches(const Node& node, const Function& function) {
  std::map<fs::path, uint32_t> switches;
  if (has_cc_params(node, function)) switches[node.debugfs(function) / "cc_params/np_cnp_prio_mode"] = 0;
  if (node.shape().live != LiveInterface::ofed) return switches;
  for (const char* side : {"roce_rp", "roce_np"}) {
    for (int priority = 0; priority < 8; ++priority) {
      switches[node.net(function) / fmt::format("ecn/{}/enable/{}", side, priority)] = 1;
    }
  }
  return switches;
}

bool is_locked_down(const Node& node) {
  return !read_line(node.root() / "sys/kernel/security/lockdown").value_or("[none]").starts_with("[none]");
}

}  // namespace

std::optional<fs::path> live_file(const Node& node, const Function& function, const Knob& knob) {
  const bool recent = knob.debugfs == "rp_max_rate" || knob.debugfs == "np_min_time_between_cnps";
  if (recent && node.shape().old_kernel) return std::nullopt;
  if (has_cc_params(node, function)) return node.debugfs(function) / "cc_params" / knob.debugfs;
  if (node.shape().live == LiveInterface::ofed) return node.net(function) / "ecn" / knob.ofed;
  return std::nullopt;
}

std::vector<fs::path> live_files(const Node& node, const Function& function) {
  std::vector<fs::path> files;
  for (const Knob& knob : knobs) {
    if (const auto file = live_file(node, function, knob)) files.push_back(*file);
  }
  for (const auto& [file, value] : driver_switches(node, function)) files.push_back(file);
  return files;
}

void reset_live_files(const Node& node, const Slot& slot, const FlashLayout& layout) {
  const bool denied = node.shape().live == LiveInterface::debugfs && is_locked_down(node);
  const auto show = [&](const fs::path& file, uint32_t value) {
    denied ? put_unopenable(file) : put_line(file, std::to_string(value));
  };
  const bool untouched = fs::is_empty(slot.firmware / "current");
  for (const Function& function : slot.physical_functions) {
    for (const Knob& knob : knobs) {
      if (const auto file = live_file(node, function, knob)) {
        show(*file,
             untouched ? knob.factory : layout.value(slot.firmware, Layer::current, knob.parameter, function.port));
      }
    }
    for (const auto& [file, value] : driver_switches(node, function)) show(file, value);
  }
}

}  // namespace rig
