#include "agent/cli/text/show.h"

namespace nictune {
namespace {

constexpr int kHalfPlot = 12;

// The interval as [--o--], on an axis whose middle, |, is the baseline.
std::string interval_plot(const ArmResult& arm, double reach) {
  const auto column = [&](double change) {
    return static_cast<std::size_t>(kHalfPlot + std::lround(change / reach * kHalfPlot));
  };
  std::string plot(2 * kHalfPlot + 1, ' ');
  for (std::size_t at = column(arm.low); at <= column(arm.high); ++at) plot[at] = '-';
  plot[column(0)] = '|';
  plot[column(arm.low)] = '[';
  plot[column(arm.high)] = ']';
  plot[column(arm.change)] = 'o';
  return plot;
}

std::string percent_change(double change) { return fmt::format("{:+.1f}%", change * 100); }

}  // namespace

void show(Page& page, const TrialReport& report) {
  page.say(fmt::format("Trial {} on {}: {} rounds.", report.run, report.nodes, report.rounds));
  double reach = 0.01;
  for (const ArmResult& arm : report.arms) reach = std::max({reach, -arm.low, arm.high});
  std::vector<Row> speed{{"", "GB/s", "change", fmt::format("{:g}% interval", report.confidence * 100),
                          fmt::format("{:<12}0{:>12}", percent_change(-reach), percent_change(reach)), ""}};
  std::vector<Row> effects{{"", "paused", "loss", "CNPs", "candidate"}};
  for (std::size_t i = 0; i < report.arms.size(); ++i) {
    const ArmResult& arm = report.arms[i];
    const Totals& traffic = arm.mean.traffic;
    const std::string number = i == 0 ? "base" : std::to_string(i);
    speed.push_back({number, fmt::format("{:.1f}", arm.mean.busbw), ""});
    if (i > 0) {
      const Tone tone = arm.result == TrialResult::faster ? Tone::good
                        : arm.result == TrialResult::same ? Tone::plain
                                                          : Tone::bad;
      speed.back().back() = {percent_change(arm.change), tone};
      speed.back().insert(speed.back().end(),
                          {percent_change(arm.low) + " to " + percent_change(arm.high), interval_plot(arm, reach), ""});
    }
    effects.push_back({number, fmt::format("{:.1f}%", std::max(traffic.rx_paused, traffic.tx_paused) * 100),
                       one_in(traffic.loss_per_packet), one_in(traffic.cnps_per_packet),
                       i == 0 ? "the present settings" : arm.name + ": " + name_of(arm.result)});
  }
  for (const auto& rows : {speed, effects}) {
    page.gap();
    page.table(rows);
  }
  page.gap();
  page.say_each(report.notes);
  page.say((report.winner ? "Winner: " + *report.winner : "No winner") + ". The first settings are back.");
  if (!report.saved.empty()) page.say("Saved as " + report.saved + ".");
}

}  // namespace nictune
