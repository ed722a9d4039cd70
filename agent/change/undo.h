// Undoing journal entries in one transaction.
#pragma once

#include "agent/change/report.h"
#include "agent/node/access.h"

namespace nictune {

struct UndoOptions {
  std::string reason;
  bool force = false;  // overwrite others' changes, and leave out cards that cannot be read
  bool disrupt = false;
  bool dry_run = false;
  std::string run;

  NICTUNE_JSON(UndoOptions, reason, force, disrupt, dry_run, run)
};

struct Undo {
  Entries entries;  // newest first; one with no id is a head's copy of a record that this node has lost
  std::string title;
  UndoOptions options;
  Kind kind = Kind::rollback;  // any other kind cannot ask, so it leaves others' changes and undoes the rest
  std::optional<EntryId> back_to;
};

ChangeReport undo(NodeAccess& node, const Undo& request);

// Whether some of the entry's changes still stand.
bool is_in_force(Status status);

}  // namespace nictune
