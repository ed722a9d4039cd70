#include "agent/cli/text/show.h"
#include "agent/diagnosis/outliers.h"

namespace nictune {
namespace {

std::string rate_cell(std::optional<double> rate) {
  if (!rate) return "?";
  for (const auto& [least, suffix] : {std::pair(1e9, "G"), std::pair(1e6, "M"), std::pair(1e3, "k")}) {
    if (*rate >= least * 0.9995) return fmt::format("{:.3g}{}", *rate / least, suffix);
  }
  return fmt::format("{:.{}f}", *rate, *rate > 0 && *rate < 10 ? 1 : 0);
}

std::string share_cell(std::optional<double> share) { return share ? fmt::format("{:.1f}%", *share * 100) : "?"; }

void show_rates(Page& page, const Diagnosis& diagnosis) {
  std::vector<Row> rows{{"", "Gb/s", "", "marks", "CNPs/s", "", "loss", "paused", "", ""},
                        {"port", "out", "in", "/s", "sent", "handled", "/s", "by fabric", "by NIC", ""}};
  for (const PortTraffic& port : diagnosis.ports) {
    rows.push_back({port.port,
                    rate_cell(port.tx_gbps),
                    rate_cell(port.rx_gbps),
                    rate_cell(port.marks),
                    rate_cell(port.cnps_sent),
                    rate_cell(port.cnps_handled),
                    rate_cell(port.loss),
                    share_cell(port.rx_paused),
                    share_cell(port.tx_paused),
                    {port.faults.empty() ? "" : "FAULT", Tone::bad}});
  }
  page.table(rows);
  page.gap();
  if (const Totals& totals = diagnosis.totals; totals.loaded_ports > 0) {
    page.say(fmt::format("Over {} and {}, for each packet: marks {}, CNPs {}, loss {}.",
                         count_of(totals.loaded_ports, "loaded port"), format_duration(diagnosis.window),
                         one_in(totals.marks_per_packet), one_in(totals.cnps_per_packet),
                         one_in(totals.loss_per_packet)));
  }
  if (diagnosis.busbw) {
    page.say(
        fmt::format("busbw: {:g} GB/s{}.", *diagnosis.busbw,
                    diagnosis.expected_busbw ? fmt::format(" of an expected {:g}", *diagnosis.expected_busbw) : ""));
  }
}

void show_verdict(Page& page, const Diagnosis& diagnosis, const Strings& outliers) {
  for (const std::string& outlier : outliers) page.say("Stands out: " + outlier + ".", 0, 2);
  page.say_each(diagnosis.notes);
  for (const Chain& chain : diagnosis.chains) {
    page.gap();
    page.verbatim(draw_chain(chain));
  }
  page.gap();
  const char* allows = diagnosis.verdict == Verdict::over_reacting    ? "make senders faster"
                       : diagnosis.verdict == Verdict::under_reacting ? "make senders slower"
                       : diagnosis.verdict == Verdict::inconclusive   ? "not tune on this evidence"
                                                                      : "not tune";
  const std::string record = !diagnosis.run.empty() ? "; run " + diagnosis.run
                             : diagnosis.entry != 0 ? fmt::format("; entry {}", diagnosis.entry)
                                                    : "";
  page.table({{"Verdict:", fmt::format("{} (apply may {}{})", name_of(diagnosis.verdict), allows, record)},
              {"Rule:", diagnosis.rule + "."}});
}

}  // namespace

void show(Page& page, const Diagnosis& diagnosis) {
  show_rates(page, diagnosis);
  show_verdict(page, diagnosis, find_outliers(diagnosis.ports, {}));
}

void show(Page& page, const FleetDiagnosis& result) {
  page.say(fmt::format("{}; each rail's mean over those under load:", count_of(result.nodes, "node")));
  show_rates(page, result.diagnosis);
  page.say(fmt::format("CNPs each second, in all: {} sent, {} handled.", rate_cell(result.cnps_sent_per_second),
                       rate_cell(result.cnps_handled_per_second)));
  if (!result.idle.empty()) page.say("Idle, and left out: " + result.idle + ".");
  show_verdict(page, result.diagnosis, result.outliers);
}

}  // namespace nictune
