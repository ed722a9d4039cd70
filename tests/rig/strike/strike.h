// Runs a program under ptrace and strikes it at a chosen write or launch, so that crash tests need no hook in it.
// It signals only processes that descend from that program.
#pragma once
#include <vector>

#include "tests/rig/node/files.h"

namespace rig {

enum class Action { kill, kill_all, power_cut, interrupt, hangup };

inline const std::map<std::string, Action> actions = {{"kill", Action::kill},
                                                      {"kill-all", Action::kill_all},
                                                      {"power-cut", Action::power_cut},
                                                      {"interrupt", Action::interrupt},
                                                      {"hangup", Action::hangup}};

struct Strike {
  std::vector<std::string> command;
  unsigned at = 0;               // counts from 1; 0 is never
  std::optional<Action> action;  // kill, unless writes are to fail or be dropped
  unsigned then = 0;             // steps from the first strike to a further kill; 0 is never
  fs::path root;
  std::vector<std::string> fail_writes;  // PATH_SUBSTRING[:ERRNO]
  std::vector<std::string> drop_writes;
  double leave_after = 0;  // seconds without a step or a tool, after the command has ended; 0 is never
  double timeout = 60;
};

// Returns the command's exit status, 128 plus the signal that killed it, or 124 after the timeout.
int run_strike(const Strike& strike);

}  // namespace rig
