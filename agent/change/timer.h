// The confirm timer. Its deadline is kept in /run on the clock since boot: a jump of the wall clock cannot move it,
// and a reboot, which removes it, counts as expiry.
#pragma once

#include "agent/node/context.h"

namespace nictune {

void set_deadline(const Root& root, EntryId entry, Seconds from_now);
void clear_deadline(const Root& root, EntryId entry);
// Zero once it has expired or been cleared.
Seconds time_left(const Root& root, const Entry& entry);

// With a `run`, only that run's.
std::optional<Entry> pending_entry(const Journal& journal, const std::string& run = "");
// Throws if a change waits for its confirmation.
void require_nothing_pending(const Context& context, const Journal& journal);

// Whether the agent's unit is enabled, and so would act on a reboot.
bool has_boot_unit(const Root& root);

}  // namespace nictune
