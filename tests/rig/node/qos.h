// An interface's host QoS. The preloaded library serves and changes the same files, in the kernel's own structures.
#pragma once
#include "tests/rig/node/node.h"

namespace rig {

inline constexpr unsigned roce_priority = 3;

// QoS as it stands after boot: the driver's defaults, or a site's lossless set-up.
void reset_qos(const Node& node, const Function& function, Constants& constants);

uint8_t pfc_mask(const Node& node, const Function& function);

// The priority of each DSCP that has an entry.
std::multimap<unsigned, unsigned> dscp_table(const Node& node, const Function& function);

}  // namespace rig
