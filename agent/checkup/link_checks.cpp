#include "agent/checkup/port_checks.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

Finding check_state(const PortFacts& facts) {
  const Port& port = facts.port;
  if (!port.ethernet && facts.state == "INIT" && !facts.has_subnet_manager) {
    return graded("link", false, "INIT: InfiniBand with no subnet manager", "ACTIVE", {"systemctl start opensm"});
  }
  return graded("link", facts.state ? std::optional(facts.state == "ACTIVE") : std::nullopt,
                facts.state.value_or("unreadable"), "ACTIVE",
                {port.netdev.empty() ? "ibstat " + port.rdma : "ip link set " + port.netdev + " up"});
}

Finding check_rate(const PortFacts& facts, const HostFacts& host) {
  double best = 0;
  for (const PortFacts& sibling : host.ports) {
    best = std::max(best, sibling.state == "ACTIVE" ? sibling.port.rate_gbps : 0);
  }
  // A port that is down still shows a rate.
  const bool is_known = facts.state == "ACTIVE" && facts.port.rate_gbps > 0;
  return graded("rate", is_known ? std::optional(facts.port.rate_gbps == best) : std::nullopt,
                is_known ? fmt::format("{:g} Gb/s", facts.port.rate_gbps) : "no link",
                fmt::format("{:g} Gb/s, as its siblings", best), {"mstlink -d " + facts.port.pci});
}

Finding check_firmware(const Port& port, const HostFacts& host, const std::string& least) {
  Groups<std::string, PortId> versions;
  for (const PortFacts& sibling : host.ports) versions.add(sibling.port.firmware, sibling.port.id);
  versions.put_largest_first();
  const std::string& usual = versions.begin()->first;
  const bool too_old = !least.empty() && natural_less(port.firmware, least);
  return graded("firmware", port.firmware.empty() ? std::nullopt : std::optional(port.firmware == usual && !too_old),
                port.firmware, too_old ? least + " or later" : usual + ", as its siblings",
                {fmt::format("mstflint -d {} -i IMAGE burn", port.pci)});
}

Finding check_errors(const PortFacts& facts) {
  const Strings names =
      facts.port.ethernet ? Strings{"rx_crc_errors_phy", "rx_symbol_err_phy", "symbol_error"} : Strings{"symbol_error"};
  Strings raised;
  for (const std::string& name : names) {
    if (const auto count = lookup(facts.counters.values, name).value_or(0)) {
      raised.push_back(fmt::format("{} {}", name, count));
    }
  }
  if (raised.empty() && !facts.counters.values.contains(names.front())) {
    return graded("link-errors", std::nullopt, names.front() + " is missing", "none",
                  {"ethtool -S " + facts.port.netdev});
  }
  return graded("link-errors", raised.empty(), raised.empty() ? "none" : join(raised) + " since boot",
                "none: reseat or replace the cable or optics", {fmt::format("mstlink -d {} -m -c", facts.port.pci)});
}

}  // namespace

Finding graded(std::string item, std::optional<bool> holds, std::string found, std::string wanted, Strings mend) {
  const Grade grade = !holds ? Grade::unknown : *holds ? Grade::pass : Grade::fail;
  return {std::move(item),
          grade,
          "",
          std::move(found),
          std::move(wanted),
          grade == Grade::pass ? Strings() : std::move(mend)};
}

Findings check_link(const PortFacts& facts, const HostFacts& host, const Standard& standard) {
  const Port& port = facts.port;
  return {graded("link-layer", port.ethernet, port.ethernet ? "Ethernet" : "InfiniBand", "Ethernet, for RoCE",
                 {fmt::format("mstconfig -d {} set LINK_TYPE_P{}=ETH", port.pci, port.number)}),
          check_state(facts), check_rate(facts, host), check_firmware(port, host, standard.min_firmware),
          check_errors(facts)};
}

}  // namespace nictune
