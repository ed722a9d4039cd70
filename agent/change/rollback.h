#pragma once

#include "agent/change/undo.h"

namespace nictune {

// With neither id, the last apply that an operator asked for.
struct RollbackRequest {
  std::optional<EntryId> id;
  std::optional<EntryId> back_to;
  UndoOptions options;
};

// Takes a writer, or for a dry run an onlooker.
ChangeReport roll_back(NodeAccess& node, const RollbackRequest& request);

// Keeps the pending change. Fails clearly if its time has run out.
ChangeReport confirm(NodeAccess& node);
void confirm_entry(NodeAccess& node, Entry& pending);

}  // namespace nictune
