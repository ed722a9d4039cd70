// The command that strike runs, and everything that descends from it.
#pragma once
#include <sys/types.h>

#include <string>
#include <vector>

namespace rig {

// Starts the command, traced, in a process group of its own. This process adopts its orphaned descendants from then on,
// which is how it keeps hold of the tools that it no longer traces.
pid_t launch_traced(std::vector<std::string> command);

// The command's first process, until it is reaped, and the adopted orphans. Their pids cannot change hands unnoticed.
std::vector<pid_t> own_children();

bool is_traced_by_us(pid_t thread);

// Whether a tool runs, as the child of this process or of a traced one.
bool has_untraced_descendant();

}  // namespace rig
