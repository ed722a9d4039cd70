// The operator's own commands: benchmarks, health checks, draining.
#pragma once

#include <functional>

#include "knobs/process/process.h"

namespace nictune {

struct UserCommand {
  Strings words;
  Strings extra_environment;
  Seconds limit = Seconds::max();
  bool stops_on_interrupt = true;
};

// Runs it as the person who called sudo, not as root, and gives its output and errors to `read` as a pipe. With no
// `read` they go to stderr. The command's process group is stopped at the limit or on an interrupt.
// Returns why it did not succeed, or nothing.
std::optional<std::string> run_user_command(const UserCommand& command, const std::function<void(int)>& read = {});

}  // namespace nictune
