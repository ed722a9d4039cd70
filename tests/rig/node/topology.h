// Where a node's cards sit and what their functions are called. It follows a DGX H100.
#pragma once
#include "tests/rig/node/node.h"

namespace rig {

// In order of bus.
std::vector<Slot> lay_out_slots(const Shape& shape, const fs::path& firmware_folder);

}  // namespace rig
