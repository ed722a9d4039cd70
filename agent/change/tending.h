#pragma once

#include "agent/node/context.h"

namespace nictune {

// What a worker does after it has answered: recovers once an overdue tool has ended, and undoes a pending change
// when its time is up. SIGTERM, as at shutdown, makes the time up at once.
void tend(const Context& context);

}  // namespace nictune
