#include "agent/diagnosis/outliers.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

using RateMember = std::optional<double> PortTraffic::*;
constexpr double kOutlierFactor = 3;

double median_of(const Traffic& traffic, RateMember rate) {
  std::vector<double> values;
  for (const PortTraffic& port : traffic) {
    if (port.*rate) values.push_back(*(port.*rate));
  }
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

}  // namespace

Strings find_outliers(const Traffic& traffic, const Thresholds& limits) {
  Strings sentences;
  const auto report = [&](const std::string& what, const std::function<bool(const PortTraffic&)>& is_odd) {
    if (const Traffic odd = filtered(traffic, is_odd); !odd.empty()) sentences.push_back(name_ports(odd) + ": " + what);
  };
  const double usual_gbps = median_of(traffic, &PortTraffic::tx_gbps);
  report("under half the usual load", [&](const PortTraffic& port) {
    return usual_gbps >= limits.loaded * port.line_gbps && port.tx_gbps.value_or(usual_gbps) < usual_gbps / 2;
  });
  const double packets = median_of(traffic, &PortTraffic::packets);
  const auto report_high = [&](const std::string& what, RateMember rate, double least) {
    const double bound = std::max(least, kOutlierFactor * median_of(traffic, rate));
    report(fmt::format("over {:g} times the usual {}", kOutlierFactor, what),
           [&](const PortTraffic& port) { return (port.*rate).value_or(0) > bound; });
  };
  report_high("marks", &PortTraffic::marks, limits.many_per_packet * packets);
  report_high("CNPs", &PortTraffic::cnps_handled, limits.many_per_packet * packets);
  report_high("loss", &PortTraffic::loss, limits.loss_per_packet * packets);
  report_high("pauses received", &PortTraffic::rx_paused, limits.paused);
  report_high("pauses sent", &PortTraffic::tx_paused, limits.paused);
  return sentences;
}

Traffic mean_by_rail(const Traffic& traffic) {
  std::map<std::string, Traffic, decltype(&natural_less)> rails(natural_less);
  for (const PortTraffic& port : traffic) rails[port.port].push_back(port);
  Traffic means;
  for (const auto& [name, ports] : rails) {
    PortTraffic& mean = means.emplace_back(
        PortTraffic{.port = name, .ethernet = ports.front().ethernet, .line_gbps = ports.front().line_gbps});
    for (const RateMember rate : {&PortTraffic::tx_gbps, &PortTraffic::rx_gbps, &PortTraffic::packets,
                                  &PortTraffic::marks, &PortTraffic::cnps_sent, &PortTraffic::cnps_handled,
                                  &PortTraffic::loss, &PortTraffic::rx_paused, &PortTraffic::tx_paused}) {
      mean.*rate = 0;
      for (const PortTraffic& port : ports) {
        mean.*rate = mean.*rate && port.*rate
                         ? std::optional(*(mean.*rate) + *(port.*rate) / static_cast<double>(ports.size()))
                         : std::nullopt;
      }
    }
    for (const PortTraffic& port : ports) {
      for (const auto& [counter, count] : port.faults) mean.faults[counter] += count;
    }
  }
  return means;
}

}  // namespace nictune
