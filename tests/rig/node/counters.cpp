#include "tests/rig/node/counters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace rig {
namespace {

struct SysfsCounter {
  std::string_view folder;  // beneath the RDMA port, but for the interface's "statistics"
  std::string_view name;
  uint64_t limit = UINT64_MAX;
  Overflow overflow = Overflow::wraps;
};

constexpr auto sysfs_counters = std::to_array<SysfsCounter>({
    {"hw_counters", "np_cnp_sent"},
    {"hw_counters", "np_ecn_marked_roce_packets"},
    {"hw_counters", "rp_cnp_handled"},
    {"hw_counters", "rp_cnp_ignored"},
    {"hw_counters", "out_of_sequence", UINT32_MAX},
    {"hw_counters", "packet_seq_err", UINT32_MAX},
    {"hw_counters", "local_ack_timeout_err", UINT32_MAX},
    {"hw_counters", "out_of_buffer", UINT32_MAX},
    {"hw_counters", "roce_adp_retrans", UINT32_MAX},
    {"hw_counters", "roce_slow_restart", UINT32_MAX},
    {"hw_counters", "roce_slow_restart_cnps", UINT32_MAX},
    {"hw_counters", "rx_icrc_encapsulated", UINT32_MAX},
    {"counters", "port_xmit_data"},
    {"counters", "port_rcv_data"},
    {"counters", "port_xmit_packets"},
    {"counters", "port_rcv_packets"},
    {"counters", "port_xmit_discards", UINT16_MAX, Overflow::sticks},
    {"counters", "port_rcv_errors", UINT16_MAX, Overflow::sticks},
    {"counters", "symbol_error", UINT16_MAX, Overflow::sticks},
    {"counters", "link_downed", UINT8_MAX, Overflow::sticks},
    {"statistics", "rx_bytes"},
    {"statistics", "tx_bytes"},
});

std::vector<std::string> list_statistics() {
  std::vector<std::string> names = {"rx_crc_errors_phy",
                                    "rx_symbol_err_phy",
                                    "rx_corrected_bits_phy",
                                    "link_down_events_phy",
                                    "tx_pause_storm_warning_events",
                                    "tx_pause_storm_error_events"};
  for (const char* way : {"rx", "tx"}) {
    for (const char* name : {"bytes", "packets_phy", "bytes_phy", "discards_phy", "pause_ctrl_phy", "global_pause",
                             "global_pause_duration"}) {
      names.push_back(fmt::format("{}_{}", way, name));
    }
    for (int priority = 0; priority < 8; ++priority) {
      for (const char* name : {"bytes", "pause", "pause_duration"}) {
        names.push_back(fmt::format("{}_prio{}_{}", way, priority, name));
      }
    }
  }
  for (int priority = 0; priority < 8; ++priority) names.push_back(fmt::format("rx_prio{}_discards", priority));
  for (const char* name : {"rd", "wr", "rd_events", "wr_events"}) {
    names.push_back(fmt::format("outbound_pci_stalled_{}", name));
  }
  return names;
}

const std::vector<std::string>& statistic_names() {
  static const std::vector<std::string> names = list_statistics();
  return names;
}

std::string zero_statistics() { return fmt::format("{} 0\n", fmt::join(statistic_names(), " 0\n")); }

}  // namespace

uint64_t CounterFile::sum(uint64_t value, uint64_t increase) const {
  return overflow == Overflow::wraps ? (value + increase) & limit : std::min(value + increase, limit);
}

std::vector<CounterFile> counter_files(const Node& node, const Function& function) {
  const fs::path interface = node.net(function), port = node.rdma(function) / "ports/1";
  std::vector<CounterFile> files;
  for (const auto& [folder, name, limit, overflow] : sysfs_counters) {
    const bool of_interface = folder == "statistics";
    if (of_interface || !function.rdma.empty()) {
      files.push_back({name, (of_interface ? interface : port) / folder / name, limit, overflow});
    }
  }
  return files;
}

fs::path statistics_file(const Node& node, const Function& function) {
  return node.driver_state(function) / "statistics";
}

bool is_counter(std::string_view name) {
  return std::ranges::count(sysfs_counters, name, &SysfsCounter::name) + std::ranges::count(statistic_names(), name) >
         0;
}

bool is_gauge(std::string_view name) { return name == "outbound_pci_stalled_rd" || name == "outbound_pci_stalled_wr"; }

// Counters can be shared between nodes because they are only ever replaced.
void create_counters(const Node& node, const Function& function, Constants& constants) {
  for (const CounterFile& counter : counter_files(node, function)) constants.line(counter.path, "0");
  constants.bytes(statistics_file(node, function), zero_statistics());
}

void reset_counters(const Node& node, const Function& function, const Update& update) {
  for (const CounterFile& counter : counter_files(node, function)) {
    if (read_line(counter.path).value_or("0") != "0") update.replace(counter.path, "0\n");
  }
  update.replace(statistics_file(node, function), zero_statistics());
}

}  // namespace rig
