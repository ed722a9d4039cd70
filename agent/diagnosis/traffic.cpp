#include "agent/diagnosis/traffic.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

using MaybeCount = std::optional<double>;

class Increases {
 public:
  Increases(const Counters& first, const Counters& last, PortTraffic& traffic) : traffic_(traffic) {
    for (const auto& [name, before] : first.values) {
      const auto after = lookup(last.values, name);
      if (const auto increase = after ? counter_increase(name, before, *after) : std::nullopt) {
        moved_[name] = *increase;
      } else {
        traffic.reset.push_back(name);
      }
    }
  }

  MaybeCount needed(const std::string& name) {
    const auto increase = lookup(moved_, name);
    if (!increase && !includes(traffic_.reset, name)) traffic_.missing.push_back(name);
    return increase;
  }

  // Over whichever counters of that form the driver shows; nothing if it shows none.
  MaybeCount sum(std::string_view prefix, std::string_view suffix = "") const {
    MaybeCount total;
    for (const auto& [name, increase] : moved_) {
      if (name.starts_with(prefix) && name.ends_with(suffix)) total = total.value_or(0) + static_cast<double>(increase);
    }
    return total;
  }

  std::uint64_t if_shown(const std::string& name) const { return lookup(moved_, name).value_or(0); }

 private:
  PortTraffic& traffic_;
  std::map<std::string, std::uint64_t> moved_;
};

MaybeCount scaled(MaybeCount count, double factor) { return count ? MaybeCount(*count * factor) : std::nullopt; }

MaybeCount loss_events(Increases& moved) {
  const MaybeCount sequence = moved.needed("packet_seq_err");
  const MaybeCount timeouts = moved.needed("local_ack_timeout_err");
  if (!sequence || !timeouts) return std::nullopt;
  double loss = *sequence + *timeouts;
  // Reordering raises these two as well, so alone they are no loss.
  if (loss > 0) loss += static_cast<double>(moved.if_shown("out_of_sequence") + moved.if_shown("roce_adp_retrans"));
  return loss + std::max(moved.sum("rx_prio", "_discards").value_or(0), moved.sum("rx_discards_phy").value_or(0)) +
         moved.sum("tx_discards_phy").value_or(0);
}

MaybeCount paused_microseconds(Increases& moved, const std::string& way, const Counters& last, PortTraffic& traffic) {
  const MaybeCount by_priority = moved.sum(way + "_prio", "_pause_duration");
  if (!by_priority && last.pfc_on != false) {
    traffic.missing.push_back(way + "_prioN_pause_duration");
    return std::nullopt;
  }
  return by_priority.value_or(0) + moved.sum(way + "_global_pause_duration").value_or(0);
}

}  // namespace

const std::map<std::string, FaultKind>& fault_counters() {
  static const FaultKind cable{"link errors: look at the cable and the optics", "nictune capture /tmp/nictune-capture"};
  static const FaultKind flap{"the link went down", "dmesg | grep -i mlx5"};
  static const FaultKind stall{"PCIe stalls: the host cannot feed the NIC",
                               "lspci -vv -d 15b3: | grep -E 'Mellanox|LnkSta:'"};
  static const std::map<std::string, FaultKind> kinds{
      {"rx_crc_errors_phy", cable},
      {"rx_symbol_err_phy", cable},
      {"symbol_error", cable},
      {"link_down_events_phy", flap},
      {"link_downed", flap},
      {"outbound_pci_stalled_rd_events", stall},
      {"outbound_pci_stalled_wr_events", stall},
      {"tx_pause_storm_error_events", {"a pause storm: the host has stopped taking packets from the NIC", stall.next}},
      {"rp_cnp_ignored", {"CNPs are ignored: DCQCN is off for the RoCE priority", "nictune check"}}};
  return kinds;
}

bool PortTraffic::is_loaded(double share_of_line) const {
  const double gbps = std::max(tx_gbps.value_or(0), rx_gbps.value_or(0));
  return gbps > 0 && gbps >= share_of_line * line_gbps;
}

PortTraffic traffic_between(const Port& port, const Counters& first, const Counters& last,
                            std::optional<Seconds> busy) {
  PortTraffic traffic{.port = port.name, .ethernet = port.ethernet, .line_gbps = port.rate_gbps};
  Increases moved(first, last, traffic);
  const double per_second = 1 / std::max(busy.value_or(last.taken_at - first.taken_at).count(), 1e-6);
  for (const auto& [name, kind] : fault_counters()) {
    if (moved.if_shown(name) > 0) traffic.faults[name] = moved.if_shown(name);
  }
  traffic.tx_gbps = scaled(moved.needed("port_xmit_data"), 32e-9 * per_second);  // counted in units of four bytes
  traffic.rx_gbps = scaled(moved.needed("port_rcv_data"), 32e-9 * per_second);
  if (!port.ethernet) return traffic;

  const MaybeCount sent = moved.needed("port_xmit_packets");
  const MaybeCount received = moved.needed("port_rcv_packets");
  if (sent && received) traffic.packets = std::max(*sent, *received) * per_second;
  traffic.marks = scaled(moved.needed("np_ecn_marked_roce_packets"), per_second);
  traffic.cnps_sent = scaled(moved.needed("np_cnp_sent"), per_second);
  const MaybeCount handled = moved.needed("rp_cnp_handled");
  const MaybeCount from_loss = moved.needed("roce_slow_restart_cnps");
  if (handled && from_loss) traffic.cnps_handled = std::max(0.0, *handled - *from_loss) * per_second;
  moved.needed("rp_cnp_ignored");
  traffic.loss = scaled(loss_events(moved), per_second);
  if (const std::string& failure = first.ethtool_failure.empty() ? last.ethtool_failure : first.ethtool_failure;
      !failure.empty()) {
    traffic.missing.push_back("all of ethtool -S (" + failure + ")");
    traffic.reset.clear();
    return traffic;
  }
  moved.needed("rx_crc_errors_phy");
  traffic.rx_paused = scaled(paused_microseconds(moved, "rx", last, traffic), 1e-6 * per_second);
  traffic.tx_paused = scaled(paused_microseconds(moved, "tx", last, traffic), 1e-6 * per_second);
  return traffic;
}

Totals totals_of(const Traffic& traffic, double loaded_share) {
  Totals totals;
  const auto sum = [&](std::optional<double> PortTraffic::* rate) {
    double total = 0;
    for (const PortTraffic& port : traffic) total += port.is_loaded(loaded_share) ? (port.*rate).value_or(0) : 0;
    return total;
  };
  for (const PortTraffic& port : traffic) totals.loaded_ports += port.is_loaded(loaded_share) ? 1 : 0;
  const double packets = std::max(sum(&PortTraffic::packets), 1.0);
  const double ports = std::max(static_cast<double>(totals.loaded_ports), 1.0);
  totals.gbps = std::max(sum(&PortTraffic::tx_gbps), sum(&PortTraffic::rx_gbps));
  totals.marks_per_packet = sum(&PortTraffic::marks) / packets;
  totals.cnps_per_packet = sum(&PortTraffic::cnps_handled) / packets;
  totals.cnps_sent_per_packet = sum(&PortTraffic::cnps_sent) / packets;
  totals.loss_per_packet = sum(&PortTraffic::loss) / packets;
  totals.rx_paused = sum(&PortTraffic::rx_paused) / ports;
  totals.tx_paused = sum(&PortTraffic::tx_paused) / ports;
  return totals;
}

}  // namespace nictune
