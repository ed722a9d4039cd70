// The design and the analysis of a trial. Nothing here touches a node.
#pragma once

#include "agent/change/evidence.h"
#include "agent/diagnosis/traffic.h"
#include "profiles/config.h"

namespace nictune {

// For all of a trial's intervals together.
constexpr double kConfidence = 0.99;

struct Reading {
  double busbw = 0;
  Totals traffic;

  NICTUNE_JSON(Reading, busbw, traffic)
};

// One reading for each round. Arm 0 is the baseline.
using Arm = std::vector<Reading>;

struct ArmResult {
  std::string name;
  Reading mean;
  // Of busbw against the baseline, as shares: 0.1 is 10% faster.
  double change = 0;
  double low = 0;
  double high = 0;
  TrialResult result = TrialResult::same;
  Arm readings;

  NICTUNE_JSON(ArmResult, name, mean, change, low, high, result, readings)
};

// Each round has every arm once, in an order of its own.
std::vector<std::vector<std::size_t>> shuffled_rounds(std::size_t arms, std::size_t rounds, std::uint32_t seed);

// Needs two arms and two rounds.
std::vector<ArmResult> analyse_trial(const std::vector<Arm>& arms, const Thresholds& limits);

// The fastest of the candidates that are faster.
std::optional<std::size_t> winner_of(const std::vector<ArmResult>& results);

}  // namespace nictune
