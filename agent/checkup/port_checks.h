#pragma once

#include "agent/checkup/host_facts.h"
#include "agent/node/finding.h"

namespace nictune {

// Link, rate, firmware and errors: what holds for InfiniBand too.
Findings check_link(const PortFacts& facts, const HostFacts& host, const Standard& standard);

// MTU, QoS, ECN and GID of an Ethernet port. `apply_command` sets what the standard asks of the host.
Findings check_roce(const Root& root, const PortFacts& facts, const HostFacts& host, const Standard& standard,
                    const std::string& apply_command);

// `holds` is nothing if it could not be told. The commands are kept only if it does not pass.
Finding graded(std::string item, std::optional<bool> holds, std::string found, std::string wanted, Strings mend);

}  // namespace nictune
