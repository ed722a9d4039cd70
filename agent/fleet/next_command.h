// The commands that a head suggests.
#pragma once

#include "knobs/base/text.h"

namespace nictune {

// "nictune fleet status -w 'dgx[1-4]'".
std::string fleet_command(std::string_view verb, const Strings& nodes);

// The operator's --before, --health or --after command for those nodes, as it is typed by hand.
std::string hook_command(const std::string& hook, const std::string& run, const Strings& nodes);

// Advice that was written for one node, as it is typed on a head. Nothing if it has no such form.
std::optional<std::string> advice_for_fleet(std::string_view next, const Strings& nodes);

}  // namespace nictune
