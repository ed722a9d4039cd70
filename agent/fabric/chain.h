#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/fabric/switch.h"
#include "agent/node/finding.h"
#include "knobs/base/json.h"

namespace nictune {

// What a NIC really does with RoCE traffic. The NIC at the far end is taken to do the same.
struct HostPath {
  std::string where;
  std::optional<int> roce_dscp;
  std::optional<int> roce_priority;
  std::optional<int> cnp_dscp;
  std::optional<int> mtu;
  std::optional<bool> trusts_dscp;
  std::optional<bool> pfc;  // on the RoCE priority
  std::optional<bool> ecn;  // DCQCN, on the RoCE priority

  bool operator==(const HostPath&) const = default;
  NICTUNE_JSON(HostPath, where, roce_dscp, roce_priority, cnp_dscp, mtu, trusts_dscp, pfc, ecn)
};

struct ChainLink {
  std::string step;  // send, classify, forward, pause, mark, notify, return, slow-down
  Grade grade = Grade::unknown;
  std::string detail;
  Strings mend;

  bool operator==(const ChainLink&) const = default;
  NICTUNE_JSON(ChainLink, step, grade, detail, mend)
};

struct Chain {
  std::string where;
  std::vector<ChainLink> links;

  bool operator==(const Chain&) const = default;
  NICTUNE_JSON(Chain, where, links)
};

// Follows a data packet, its ECN mark and the CNP from NIC to switch to NIC. Each link has the grade of its worst
// switch port. Throws Error(Exit::usage) if `options.ports` is not a list of ports.
Chain follow_chain(const HostPath& host, const SwitchModel& model, const SwitchOptions& options);

// Lines of at most 80 columns, but for commands, which stay whole so that they can be copied.
std::string draw_chain(const Chain& chain);

}  // namespace nictune
