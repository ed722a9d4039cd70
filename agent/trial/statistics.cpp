#include "agent/trial/statistics.h"

#include <boost/math/distributions/students_t.hpp>
#include <numeric>
#include <random>

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

using Series = std::vector<double>;

constexpr double kClearlyMore = 1.5;
constexpr double kOwnConfidence = 0.95;

double mean_of(const Series& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double squared_deviations(const Series& values) {
  const double mean = mean_of(values);
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [&](double sum, double value) { return sum + (value - mean) * (value - mean); });
}

double half_width(double variance, double freedom, double rounds, double error_rate) {
  return quantile(complement(boost::math::students_t(freedom), error_rate / 2)) * std::sqrt(variance / rounds);
}

// What is left of the readings' variance once rounds and arms have had their share: a randomised block design.
double residual_squares(const std::vector<Series>& logs) {
  Series round_means(logs.front().size());
  for (const Series& arm : logs) {
    for (std::size_t round = 0; round < arm.size(); ++round) {
      round_means[round] += arm[round] / static_cast<double>(logs.size());
    }
  }
  double squares = 0;
  for (Series arm : logs) {
    std::ranges::transform(arm, round_means, arm.begin(), std::minus());
    squares += squared_deviations(arm);
  }
  return squares;
}

Reading mean_reading(const Arm& arm) {
  Reading mean{mean_of(mapped(arm, &Reading::busbw)), arm.front().traffic};
  for (const auto rate :
       {&Totals::gbps, &Totals::marks_per_packet, &Totals::cnps_per_packet, &Totals::cnps_sent_per_packet,
        &Totals::loss_per_packet, &Totals::rx_paused, &Totals::tx_paused}) {
    mean.traffic.*rate = mean_of(mapped(arm, [&](const Reading& reading) { return reading.traffic.*rate; }));
  }
  return mean;
}

bool does_harm(const Totals& candidate, const Totals& baseline, const Thresholds& limits) {
  const auto is_worse = [&](double Totals::* rate, double least) {
    return candidate.*rate >= least && candidate.*rate > kClearlyMore * baseline.*rate;
  };
  return is_worse(&Totals::loss_per_packet, limits.loss_per_packet) || is_worse(&Totals::rx_paused, limits.paused) ||
         is_worse(&Totals::tx_paused, limits.paused);
}

}  // namespace

std::vector<std::vector<std::size_t>> shuffled_rounds(std::size_t arms, std::size_t rounds, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<std::vector<std::size_t>> orders(rounds, std::vector<std::size_t>(arms));
  for (auto& order : orders) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
  }
  return orders;
}

std::vector<ArmResult> analyse_trial(const std::vector<Arm>& arms, const Thresholds& limits) {
  const auto logs = mapped(
      arms, [](const Arm& arm) { return mapped(arm, [](const Reading& reading) { return std::log(reading.busbw); }); });
  const auto rounds = static_cast<double>(arms.front().size());
  const auto candidates = static_cast<double>(arms.size() - 1);
  const double freedom = candidates * (rounds - 1);
  const double pooled =
      half_width(2 * residual_squares(logs) / freedom, freedom, rounds, (1 - kConfidence) / candidates);  // Bonferroni

  std::vector<ArmResult> results =
      mapped(arms, [](const Arm& arm) { return ArmResult{.mean = mean_reading(arm), .readings = arm}; });
  for (std::size_t i = 1; i < arms.size(); ++i) {
    Series gains = logs[i];
    std::ranges::transform(gains, logs.front(), gains.begin(), std::minus());
    // A candidate that is noisier than the rest must not borrow their precision.
    const double width =
        std::max(pooled, half_width(squared_deviations(gains) / (rounds - 1), rounds - 1, rounds, 1 - kOwnConfidence));
    ArmResult& arm = results[i];
    arm.change = std::expm1(mean_of(gains));
    arm.low = std::expm1(mean_of(gains) - width);
    arm.high = std::expm1(mean_of(gains) + width);
    arm.result = does_harm(arm.mean.traffic, results.front().mean.traffic, limits) ? TrialResult::harmful
                 : arm.low > 0                                                     ? TrialResult::faster
                 : arm.high < 0                                                    ? TrialResult::slower
                                                                                   : TrialResult::same;
  }
  return results;
}

std::optional<std::size_t> winner_of(const std::vector<ArmResult>& results) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].result == TrialResult::faster && (!best || results[i].change > results[*best].change)) best = i;
  }
  return best;
}

}  // namespace nictune
