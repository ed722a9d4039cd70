#include "agent/service/metrics.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

class MetricsText {
 public:
  void family(const std::string& name, const std::string& help) {
    name_ = "nictune_" + name;
    text_ +=
        fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, name.ends_with("_total") ? "counter" : "gauge");
  }

  template <class Number>
  void sample(Number value, const std::map<std::string, std::string>& labels = {}) {
    const Strings pairs =
        mapped(labels, [](const auto& label) { return label.first + "=" + to_text(printable(label.second)); });
    text_ += fmt::format("{}{} {}\n", name_, labels.empty() ? "" : "{" + join(pairs, ",") + "}", value);
  }

  const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

bool was_wholly_read(const Observation& seen, const Port& port) {
  const auto is_own = [&](const auto& item) { return item.first.port == port.id; };
  return std::ranges::none_of(seen.unknown, is_own) && !seen.values.only(port.id).only(Layer::next_boot).empty();
}

void add_knobs(MetricsText& out, const AgentReport& report, const MetricSources& sources) {
  out.family("knob", "A knob's value, in its own unit.");
  for (const auto& [slot, value] : sources.seen.values) {
    const Port* port = find_port(sources.ports, slot.port);
    if (port == nullptr || slot.layer == Layer::factory) continue;
    out.sample(value, {{"device", port->name}, {"knob", slot.setting->name}, {"layer", name_of(slot.layer)}});
  }
  // Zero says that all is well, which nobody knows of a port that was not read.
  const auto add_count = [&](const Port& port, std::ptrdiff_t count) {
    if (count > 0 || was_wholly_read(sources.seen, port)) out.sample(count, {{"device", port.name}});
  };
  out.family("drift", "Values that differ from the desired state.");
  for (const Port& port : sources.ports) {
    add_count(port, std::ranges::count(report.drift, port.name, &Difference::port));
  }
  out.family("pending_reboot", "1 if a reboot would change what the port runs.");
  for (const Port& port : sources.ports) add_count(port, std::ranges::count(report.pending_reboot, port.name));
}

void add_traffic(MetricsText& out, const MetricSources& sources) {
  for (const auto& [name, counter] : std::map<std::string, std::string>{{"cnps_sent_total", "np_cnp_sent"},
                                                                        {"cnps_handled_total", "rp_cnp_handled"}}) {
    out.family(name, "The port's counter " + counter + ".");
    for (std::size_t i = 0; i < sources.counters.size(); ++i) {
      if (const auto value = lookup(sources.counters[i].values, counter)) {
        out.sample(*value, {{"device", sources.ports[i].name}});
      }
    }
  }
  const auto add_rate = [&](const std::string& name, const std::string& what,
                            std::optional<double> PortTraffic::* rate) {
    out.family(name, what + ", since the agent's last pass.");
    for (const PortTraffic& port : sources.traffic) {
      if (port.*rate) out.sample(*(port.*rate), {{"device", port.port}});
    }
  };
  add_rate("marks_per_second", "ECN marks received", &PortTraffic::marks);
  add_rate("cnps_sent_per_second", "CNPs sent", &PortTraffic::cnps_sent);
  add_rate("cnps_handled_per_second", "CNPs handled, net of slow-restart CNPs", &PortTraffic::cnps_handled);
  add_rate("loss_per_second", "Loss events", &PortTraffic::loss);
  add_rate("rx_pause_ratio", "Share of the time that the fabric paused the port", &PortTraffic::rx_paused);
  add_rate("tx_pause_ratio", "Share of the time that the port paused the fabric", &PortTraffic::tx_paused);
}

void add_journal(MetricsText& out, const AgentReport& report, const std::optional<Entry>& diagnosis) {
  out.family("unfinished_transactions", "Transactions that wait for recovery, a confirmation or a person.");
  out.sample(report.unfinished.size());
  if (!diagnosis) return;
  out.family("last_verdict", "1 for the verdict of the newest diagnosis.");
  out.sample(1, {{"verdict", diagnosis->summary}});
  out.family("last_verdict_timestamp_seconds", "When the newest diagnosis was made.");
  out.sample(diagnosis->time.unix_seconds);
}

}  // namespace

void write_metrics(const Context& context, const AgentReport& report, const MetricSources& sources) {
  MetricsText out;
  if (sources.was_compared) add_knobs(out, report, sources);
  add_traffic(out, sources);
  if (sources.journal_was_read) add_journal(out, report, sources.last_diagnosis);
  out.family("problems", "Things that the agent could not read or do; its log names them.");
  out.sample(report.problems.size());
  out.family("last_pass_timestamp_seconds", "When the agent last looked.");
  out.sample(Time::now().unix_seconds);
  const Path path = context.root / Path(context.config.metrics_file).relative_path().string();
  std::filesystem::create_directories(path.parent_path());
  replace_file(path, out.text());
}

}  // namespace nictune
