#pragma once

#include <optional>
#include <string>

#include "agent/fabric/switch_model.h"
#include "agent/node/finding.h"

namespace nictune {

// Where a port puts packets that carry one DSCP, once it trusts DSCP.
struct SwitchRoute {
  std::optional<int> priority;
  std::optional<int> traffic_class;
};

SwitchRoute route_of_priority(const SwitchPort& port, std::optional<int> priority);
SwitchRoute route_of_dscp(const SwitchPort& port, std::optional<int> dscp);

// Whether the port both sends and obeys pauses on this priority.
std::optional<bool> pauses_on(const SwitchPort& port, int priority);

// "strict", "weighted (DWRR 50%)".
std::string describe_share(const ClassShare& share);

// "from 150000 B to 1500000 B at 100%".
std::string describe_marking(const ClassMarking& marking);

struct CnpQueueing {
  Grade grade = Grade::unknown;
  std::string detail;
  Strings mend;
};

// A CNP must not wait behind the data that it is meant to slow, nor in the default class.
CnpQueueing judge_cnp_queueing(const SwitchPort& port, const SwitchRoute& cnp, const SwitchRoute& data);

}  // namespace nictune
