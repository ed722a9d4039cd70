#pragma once

#include "agent/fabric/nvue_table.h"
#include "agent/fabric/switch_model.h"

namespace nictune {

// In the order in which tables are believed: a later kind overrules an earlier one.
enum class ShownKind { switch_roce, congestion_control, port_roce, port_counters, port_watchdog };

// Refuses a table that nictune does not read.
ShownKind kind_of_table(const NvueTable& table);

// Overwrites what the table says about the port, and leaves the rest.
void learn_from_table(const NvueTable& table, ShownKind kind, SwitchPort& port);

}  // namespace nictune
