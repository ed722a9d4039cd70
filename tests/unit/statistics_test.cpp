#include "agent/trial/statistics.h"

#include <gtest/gtest.h>

#include <random>

namespace nictune {
namespace {

// Of 100 seeded trials of six rounds, how many each arm wins. Each run drifts by 0.1% from the last.
std::map<std::size_t, int> wins_of(const std::vector<double>& gains, double last_arms_noise = 0.02) {
  std::map<std::size_t, int> wins;
  for (std::uint32_t seed = 1; seed <= 100; ++seed) {
    std::mt19937 random(seed + 1000);
    std::vector<Arm> arms(gains.size());
    double level = 200;
    for (const auto& order : shuffled_rounds(arms.size(), 6, seed)) {
      for (const std::size_t arm : order) {
        const double noise = std::normal_distribution(0.0, arm + 1 == arms.size() ? last_arms_noise : 0.02)(random);
        arms[arm].push_back({(level *= 1.001) * (1 + gains[arm]) * (1 + noise)});
      }
    }
    ++wins[winner_of(analyse_trial(arms, {})).value_or(0)];
  }
  return wins;
}

TEST(TrialStatistics, FindsATrueGainOfTenPercent) {
  EXPECT_GE(wins_of({0, 0.1})[1], 95);
  std::vector<double> sweep(13);
  sweep[7] = 0.1;
  EXPECT_GE(wins_of(sweep)[7], 95);
}

TEST(TrialStatistics, SeldomNamesAWinnerWithNoTrueEffect) {
  EXPECT_GE(wins_of({0, 0})[0], 95);
  EXPECT_GE(wins_of(std::vector<double>(13))[0], 95);
  EXPECT_GE(wins_of(std::vector<double>(13), 0.1)[0], 95);
}

TEST(TrialStatistics, TheIntervalOfOneCandidateIsThePairedTInterval) {
  // The log ratios are 0.1, 0.2 and 0.3, and Student's t at 99% with two degrees of freedom is 9.9248.
  const auto results =
      analyse_trial({{{100}, {200}, {50}}, {{100 * std::exp(0.1)}, {200 * std::exp(0.2)}, {50 * std::exp(0.3)}}}, {});
  EXPECT_NEAR(std::log1p(results[1].change), 0.2, 1e-9);
  EXPECT_NEAR(std::log1p(results[1].high), 0.2 + 9.9248 * 0.1 / std::sqrt(3), 1e-4);
  EXPECT_EQ(results[1].result, TrialResult::same);
}

}  // namespace
}  // namespace nictune
