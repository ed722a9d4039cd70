#pragma once

#include "agent/cli/options.h"
#include "agent/fleet/converge.h"

namespace nictune {

// Declares a fleet command that works on one run: the last, unless it is named.
// Further options can write into `choice`.
CLI::App& add_run_command(Commands& commands, const std::string& name, const std::string& help,
                          FleetReport (*work)(const Context&, const RunChoice&),
                          const std::shared_ptr<RunChoice>& choice = std::make_shared<RunChoice>());

}  // namespace nictune
