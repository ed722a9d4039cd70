#pragma once

#include "knobs/base/time.h"

namespace nictune {

// From now on the first Ctrl-C, hang-up or SIGTERM only raises a flag, so that the command can end in order.
void catch_interrupts();
bool interrupted();

// Returns early, with false, on an interrupt.
bool sleep_unless_interrupted(Seconds duration);

}  // namespace nictune
