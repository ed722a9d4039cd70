#pragma once

#include "agent/node/access.h"
#include "agent/node/finding.h"

namespace nictune {

struct NodeStatus {
  std::string host;
  Selection selection;
  Observation seen;
  Problems unreadable;
  Problems remarks;  // no live path, read-only cards, a missing NIC, unfinished transactions

  // One value if live, current and next boot agree, else "live/current/next". "-" has no live file; "?" is unknown.
  std::string cell(const Port& port, Setting knob) const;
  std::string default_cell(const Port& port, Setting knob) const;
};
void to_json(Json& json, const NodeStatus& status);

NodeStatus read_status(NodeAccess& node);

// Ports on which a reboot would change what the NIC runs.
Ports awaiting_reboot(const Observation& seen, const Ports& ports);

// Free of identities, so that alike nodes fold.
Findings status_facts(const NodeStatus& status);
Finding problem_fact(const Problem& problem, Grade grade);

}  // namespace nictune
