#include "knobs/counters.h"

#include "knobs/base/ranges.h"
#include "knobs/qos.h"

namespace nictune {
namespace {

constexpr std::array<std::string_view, 4> kWideHwCounters{"np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled",
                                                          "rp_cnp_ignored"};
constexpr std::array<std::string_view, 6> kWrappingHwCounters{"roce_slow_restart_cnps", "packet_seq_err",
                                                              "local_ack_timeout_err",  "out_of_sequence",
                                                              "roce_adp_retrans",       "out_of_buffer"};
constexpr std::array<std::string_view, 6> kPortCounters{"port_xmit_data",   "port_rcv_data", "port_xmit_packets",
                                                        "port_rcv_packets", "symbol_error",  "link_downed"};

bool is_wanted_statistic(std::string_view name) {
  return contains(name, "_pause") || name.ends_with("_events") || name.ends_with("_discards") ||
         (name.ends_with("_phy") && (contains(name, "err") || contains(name, "discards") || contains(name, "down")));
}

}  // namespace

std::map<std::string, std::uint64_t> parse_ethtool_statistics(std::string_view text) {
  std::map<std::string, std::uint64_t> values;
  for (const std::string_view line : split(text, "\n")) {
    const auto words = split(line, ": \t\r");
    if (words.size() != 2 || !is_wanted_statistic(words[0])) continue;
    if (const auto value = parse_number<std::uint64_t>(words[1])) values.emplace(words[0], *value);
  }
  return values;
}

Counters read_counters(const Tools& tools, const Port& port) {
  Counters counters;
  if (port.ethernet) {
    const Output run = tools.run_named("ethtool", {"-S", port.netdev});
    if (run.succeeded()) {
      counters.values = parse_ethtool_statistics(run.out);
    } else {
      counters.ethtool_failure = run.complaint();
    }
  }
  const auto read_from = [&](const char* subfolder, const auto& names) {
    const Folder folder(rdma_port_folder(tools.root, port) / subfolder);
    for (const std::string_view name : names) {
      const auto value = parse_number<std::uint64_t>(folder.read(std::string(name)).value_or(""));
      if (value) counters.values.emplace(name, *value);
    }
  };
  counters.taken_at = uptime();
  read_from("counters", kPortCounters);
  read_from("hw_counters", kWideHwCounters);
  read_from("hw_counters", kWrappingHwCounters);
  return counters;
}

Counters read_closing_counters(const Tools& tools, const Port& port) {
  Counters counters = read_counters(tools, port);
  if (!port.ethernet) return counters;
  // The driver lists a priority's pause counters only while PFC is on for it; without any, ask whether it is.
  if (std::ranges::any_of(counters.values, [](const auto& item) {
        return item.first.starts_with("rx_prio") && item.first.ends_with("_pause_duration");
      })) {
    counters.pfc_on = true;
  } else if (const auto pfc = read_dcb(tools, port, "pfc"); std::holds_alternative<Json>(pfc)) {
    counters.pfc_on = includes(std::get<Json>(pfc).value("prio_pfc", Json::array()), true);
  }
  return counters;
}

std::optional<double> rdma_bytes(const Root& root, const Port& port) {
  const Path folder = rdma_port_folder(root, port) / "counters";
  const auto sent = read_number<double>(folder / "port_xmit_data");
  const auto received = read_number<double>(folder / "port_rcv_data");
  return sent && received ? std::optional((*sent + *received) * 4) : std::nullopt;
}

std::optional<std::uint64_t> counter_increase(const std::string& name, std::uint64_t before, std::uint64_t after) {
  constexpr std::uint64_t range = 1ULL << 32U;
  if (after >= before) return after - before;
  if (includes(kWrappingHwCounters, name) && before < range && before - after > range / 2) {
    return after + range - before;
  }
  return std::nullopt;
}

}  // namespace nictune
