// A user's process that holds queue pairs. It exists only in the node's proc/ and in what rdma lists.
#pragma once
#include "tests/rig/node/node.h"

namespace rig {

// With no slot named, the job takes the compute cards, and stopping it frees all cards.
void start_job(const Node& node, const Buses& only, const std::string& program);
void stop_job(const Node& node, const Buses& only);

}  // namespace rig
