// The host's processes, as /proc shows them.
#pragma once
#include <vector>

#include "tests/rig/node/files.h"

namespace rig {

// What exec takes: pointers into `words`, and a null one.
std::vector<char*> argument_vector(std::vector<std::string>& words);

fs::path proc_folder(pid_t pid);
std::vector<pid_t> all_processes();

// A numeric line of /proc/PID/status, such as "PPid"; 0 if the process has gone.
pid_t status_field(pid_t pid, std::string_view name);

// Kills the processes that were given `--root ROOT` and the tools that run over ROOT, and waits until they have ended.
// It spares the rig's own processes and the ancestors of this one.
void kill_node_processes(const fs::path& root);

}  // namespace rig
