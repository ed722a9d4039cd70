// Finishing what a crash, a power cut or an expired timer left. Recovery always goes back, never forward.
#pragma once

#include "agent/change/report.h"
#include "agent/node/access.h"

namespace nictune {

struct RecoveryOptions {
  bool disrupt = false;
  bool abandon = false;  // close what still cannot be restored, accepting the node as it is
  bool leaves_timer = false;
};

// Its notes say what it did. It can be killed and run again at any point.
ChangeReport recover(NodeAccess& node, const RecoveryOptions& options = {});

// Every writing command starts here. Throws if something stays unrestored; else returns recovery's notes.
Strings require_recovered(NodeAccess& node);

// For a dry run, which may not recover.
void require_nothing_unfinished(const NodeAccess& node);

// Transactions that wait for recovery, a confirmation or a person, each with its next command.
Problems unfinished_business(const Context& context, const Journal& journal);
bool recovery_is_due(const Context& context, const Journal& journal);

}  // namespace nictune
