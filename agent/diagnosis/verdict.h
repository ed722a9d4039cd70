// The verdict table. Nothing here touches the node.
#pragma once

#include "agent/change/evidence.h"
#include "agent/diagnosis/traffic.h"
#include "profiles/config.h"

namespace nictune {

// What is known beside the counters.
struct Clues {
  Problems other_causes;              // wrong NCCL results, another algorithm, a broken chain
  Problems spoilers;                  // why the measurement cannot be trusted
  std::optional<double> performance;  // busbw, or a job's throughput, as a share of what is expected
  bool is_whole_job = false;          // every CNP that was sent should show as handled

  NICTUNE_JSON(Clues, other_causes, spoilers)
};

struct Judgement {
  Verdict verdict = Verdict::inconclusive;
  std::string rule;
  std::string next;
};

Judgement judge(const Traffic& traffic, const Clues& clues, const Thresholds& limits);

// Needed counters that are missing or were reset.
Problems counter_gaps(const Traffic& traffic, const Thresholds& limits);

// "mlx5_[0,3]", or in a fleet "mlx5_3 of node[7,9]"; long lists are cut.
std::string name_ports(const Traffic& ports);

// "1 in 250", or "none".
std::string one_in(double per_packet);

}  // namespace nictune
