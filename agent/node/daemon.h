// Processes that outlive their caller.
#pragma once

#include "agent/node/context.h"

namespace nictune {

// Runs `life` in a process of its own session, with the usual signals blocked and only the descriptors in `kept`.
void start_daemon(const std::vector<int>& kept, const std::function<void()>& life);

// Where systemd runs, moves this process to a scope of its own, so that the end of a login or of a Slurm step does
// not take it along. If that fails it stays where it is, and returns false.
bool leave_cgroup(const Context& context);

// In a daemon: true if it was asked to stop, by SIGTERM or by its scope.
bool wait_for_stop_signal(Seconds limit);

}  // namespace nictune
