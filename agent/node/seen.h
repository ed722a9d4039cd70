// The values that nictune last saw, by which it tells that somebody else has changed one.
#pragma once

#include "agent/node/context.h"

namespace nictune {

// Journals whatever differs from the last sighting as external, or as the work of a reboot.
// Does nothing while a transaction is unfinished, since the differences may be its own.
void notice_changes(const Context& context, Journal& journal, const Ports& present, const State& observed);

// Takes what a transaction left behind as the last sighting.
void remember_own_changes(const Context& context, Journal& journal, const Observation& left);

State last_seen(const Journal& journal);

}  // namespace nictune
