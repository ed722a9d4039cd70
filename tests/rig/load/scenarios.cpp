#include "tests/rig/load/scenarios.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "tests/rig/node/counters.h"
#include "tests/rig/node/qos.h"

namespace rig {
namespace {

Rates operator|(Rates base, const Rates& overrides) {
  for (const auto& [name, rate] : overrides) base[name] = rate;
  return base;
}

Rates congestion(double marks, double cnps_sent, double cnps_handled) {
  return {{"np_ecn_marked_roce_packets", marks}, {"np_cnp_sent", cnps_sent}, {"rp_cnp_handled", cnps_handled}};
}

Rates loss_rates() {
  return {{"packet_seq_err", 2e3}, {"out_of_sequence", 2e3}, {"local_ack_timeout_err", 200}, {"roce_adp_retrans", 200}};
}

// 224 Gb/s each way, in packets of 4000 bytes. The RDMA counters count words of four bytes.
Rates busy_port() {
  constexpr double bytes = 28e9, packets = 7e6;
  return {{"port_xmit_data", bytes / 4}, {"port_rcv_data", bytes / 4}, {"port_xmit_packets", packets},
          {"port_rcv_packets", packets}, {"tx_bytes_phy", bytes},      {"rx_bytes_phy", bytes},
          {"tx_packets_phy", packets},   {"rx_packets_phy", packets},  {"tx_prio3_bytes", bytes},
          {"rx_prio3_bytes", bytes}};
}

// Faults come at least a hundred times a second, far more often than in life, so that the shortest window sees one.
std::map<std::string, Load> scenarios() {
  constexpr double marks = 4e5, cnps = 2e5, often = 100;
  const Rates calm = busy_port() | congestion(20, 10, 10), congested = busy_port() | congestion(marks, cnps, cnps);
  const Rates link_errors = {{"symbol_error", often},
                             {"port_rcv_errors", often},
                             {"rx_crc_errors_phy", often},
                             {"rx_symbol_err_phy", often},
                             {"rx_corrected_bits_phy", 1e6}};
  const Rates stalls = {{"outbound_pci_stalled_rd", 60},
                        {"outbound_pci_stalled_rd_events", often},
                        {"outbound_pci_stalled_wr", 60},
                        {"outbound_pci_stalled_wr_events", often}};
  // More than are handled: with equal rates, a reader that came between the two files would see a remainder.
  const Rates restarts = {{"roce_slow_restart", 2e3}, {"roce_slow_restart_cnps", 2 * cnps}};
  return {
      {"idle", {}},
      {"healthy", {calm}},
      {"over-reacting", {congested}},
      {"under-reacting", {.rates = congested, .paused = true}},
      {"under-reacting-loss", {congested | loss_rates()}},
      {"switch-not-marking", {.rates = calm, .paused = true}},
      {"marks-without-cnps", {busy_port() | congestion(marks, 0, 0)}},
      {"cnp-loss", {busy_port() | congestion(marks, cnps, cnps / 10)}},
      {"bad-cable", {calm | link_errors}},
      {"link-flap", {calm | Rates{{"link_downed", often}, {"link_down_events_phy", often}}}},
      {"pcie-stall", {calm | stalls}},
      {"ignored-cnps", {busy_port() | congestion(marks, cnps, 0) | Rates{{"rp_cnp_ignored", cnps}}}},
      {"slow-restart", {busy_port() | congestion(0, 0, cnps) | restarts | loss_rates()}},
  };
}

std::string pause_counter(uint8_t pfc_mask) {
  if (pfc_mask == 0) return "rx_global_pause";
  return fmt::format("rx_prio{}_pause", pfc_mask >> roce_priority & 1 ? roce_priority : std::countr_zero(pfc_mask));
}

}  // namespace

Rates Load::rates_for(uint8_t pfc_mask) const {
  if (!paused) return rates;
  constexpr double frames = 5e3, a_tenth_in_microseconds = 1e5;
  const std::string counter = pause_counter(pfc_mask);
  return Rates{{counter, frames}, {counter + "_duration", a_tenth_in_microseconds}, {"rx_pause_ctrl_phy", frames}} |
         rates;
}

void Load::add_loss() { rates = rates | loss_rates(); }

std::vector<std::string> scenario_names() {
  std::vector<std::string> names;
  for (const auto& [name, load] : scenarios()) names.push_back(name);
  return names;
}

Load parse_load(const std::vector<std::string>& words) {
  const std::map<std::string, Load> known = scenarios();
  Load load;
  for (const std::string& word : words) {
    if (const auto scenario = known.find(word); scenario != known.end()) {
      load = {load.rates | scenario->second.rates, load.paused || scenario->second.paused};
      continue;
    }
    const size_t equals = word.find('=');
    if (equals == std::string::npos) {
      throw std::invalid_argument(
          fmt::format("unknown scenario {}; there are: {}", word, fmt::join(scenario_names(), " ")));
    }
    const std::string counter = word.substr(0, equals);
    if (!is_counter(counter)) throw std::invalid_argument("unknown counter " + counter);
    const auto rate = parse<double>(word.substr(equals + 1));
    if (std::isnan(rate) || rate < 0 || rate > 1e15) {
      throw std::invalid_argument(word + ": a rate lies between 0 and 1e15");
    }
    load.rates[counter] = rate;
  }
  return load;
}

}  // namespace rig
