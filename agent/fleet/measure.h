// Sampling many nodes over one window.
#pragma once

#include "agent/diagnosis/diagnose.h"
#include "agent/fleet/fleet.h"

namespace nictune {

struct FleetSample {
  Sample whole;  // every port's traffic and every node's clues; no ports or knobs
  std::optional<NcclResult> nccl;
  Strings idle;
  std::set<std::string> port_models;  // of the nodes that were not idle
};

// Samples for as long as the request's benchmark runs. The nodes must be prepared. One that fails spoils the sample.
// With a `lease`, it renews their timers meanwhile.
FleetSample sample_during_benchmark(const Fleet& fleet, const Strings& nodes, const DiagnoseRequest& request, int echo,
                                    Seconds limit, std::optional<Seconds> lease = std::nullopt);

struct FleetDiagnosis {
  Diagnosis diagnosis;  // its ports are the rails: each port name's mean over the loaded nodes
  std::size_t nodes = 0;
  std::string idle;
  double cnps_sent_per_second = 0;
  double cnps_handled_per_second = 0;
  Strings outliers;
};
void to_json(Json& json, const FleetDiagnosis& result);

FleetDiagnosis diagnose_fleet(const Fleet& fleet, const Strings& nodes, const DiagnoseRequest& request);

}  // namespace nictune
