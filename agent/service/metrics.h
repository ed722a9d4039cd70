// The file for node_exporter's textfile collector. What could not be read has no sample.
#pragma once

#include "agent/service/agent.h"

namespace nictune {

struct MetricSources {
  Ports ports;
  Observation seen;
  bool was_compared = false;
  std::vector<Counters> counters;  // one for each port
  Traffic traffic;                 // since the last pass
  bool journal_was_read = false;
  std::optional<Entry> last_diagnosis;
};

void write_metrics(const Context& context, const AgentReport& report, const MetricSources& sources);

}  // namespace nictune
