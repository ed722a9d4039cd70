// From two readings of a port's counters to rates. Nothing here touches the node.
#pragma once

#include "knobs/counters.h"

namespace nictune {

// A rate is missing if one of its counters is missing or was reset.
struct PortTraffic {
  std::string node;  // in a fleet
  std::string port;
  bool ethernet = true;
  double line_gbps = 0;

  std::optional<double> tx_gbps;
  std::optional<double> rx_gbps;
  // For each second:
  std::optional<double> packets;  // in the busier direction
  std::optional<double> marks;
  std::optional<double> cnps_sent;
  std::optional<double> cnps_handled;  // net of slow-restart CNPs
  std::optional<double> loss;
  // Shares of the window:
  std::optional<double> rx_paused;
  std::optional<double> tx_paused;

  std::map<std::string, std::uint64_t> faults;  // counters that should never move, and how far they did
  Strings missing;
  Strings reset;

  bool is_loaded(double share_of_line) const;

  NICTUNE_JSON(PortTraffic, node, port, ethernet, line_gbps, tx_gbps, rx_gbps, packets, marks, cnps_sent, cnps_handled,
               loss, rx_paused, tx_paused, faults, missing, reset)
};
using Traffic = std::vector<PortTraffic>;

// `busy` is the part of the window that had load, if that is to count in place of the whole.
PortTraffic traffic_between(const Port& port, const Counters& first, const Counters& last, std::optional<Seconds> busy);

// What a fault counter means, and the command that would show more.
struct FaultKind {
  std::string meaning;
  std::string next;
};
const std::map<std::string, FaultKind>& fault_counters();

// Over the loaded ports.
struct Totals {
  std::size_t loaded_ports = 0;
  double gbps = 0;
  double marks_per_packet = 0;
  double cnps_per_packet = 0;
  double cnps_sent_per_packet = 0;
  double loss_per_packet = 0;
  double rx_paused = 0;
  double tx_paused = 0;

  NICTUNE_JSON(Totals, loaded_ports, gbps, marks_per_packet, cnps_per_packet, cnps_sent_per_packet, loss_per_packet,
               rx_paused, tx_paused)
};
Totals totals_of(const Traffic& traffic, double loaded_share);

}  // namespace nictune
