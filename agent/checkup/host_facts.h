#pragma once

#include <variant>

#include "agent/fabric/chain.h"
#include "agent/node/access.h"
#include "knobs/counters.h"

namespace nictune {

// All that the checklist reads of one port.
struct PortFacts {
  Port port;
  std::optional<std::string> state;  // ACTIVE, INIT, DOWN
  bool has_subnet_manager = false;
  std::optional<Strings> gid_types;  // of the GIDs that are not zero, as "index 3: RoCE v2", IPv4 ones first
  std::variant<Json, Obstacle> ets;
  std::variant<Json, Obstacle> dcbx;
  Counters counters;
  std::optional<int> forced_dscp;  // OFED's traffic_class, which overrides NCCL
};

struct HostFacts {
  std::vector<PortFacts> ports;
  Observation seen;  // QoS, CNP marking and the priority mask
  bool runs_lldpad = false;

  std::optional<Value> qos(const Port& port, Setting setting) const;
  // Live, or else as firmware loaded it.
  std::optional<Value> running(const Port& port, std::string_view knob) const;
  std::optional<bool> trusts_dscp(const Port& port) const;
};

HostFacts read_host_facts(NodeAccess& node, const Ports& ports);

// Whether DCQCN runs on a priority, by OFED's live files if there are any, and else by firmware's mask.
std::optional<bool> ecn_enabled(const Root& root, const HostFacts& host, const Port& port, int priority);

// What each port really does, with alike ports folded. `assumed_dscp` stands in where NCCL_IB_TC is not set here.
std::vector<HostPath> host_paths(const Root& root, const HostFacts& host, int assumed_dscp);

std::optional<std::string> link_state(const Root& root, const Port& port);

}  // namespace nictune
