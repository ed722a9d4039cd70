#pragma once

#include "agent/diagnosis/verdict.h"

namespace nictune {

// Ports far from the median in load, marks, CNPs, pauses or loss, as sentences.
Strings find_outliers(const Traffic& traffic, const Thresholds& limits);

// One for each port name: the mean over the nodes, with their faults summed.
Traffic mean_by_rail(const Traffic& traffic);

}  // namespace nictune
