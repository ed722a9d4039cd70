#pragma once

#include "agent/change/report.h"
#include "agent/node/access.h"

namespace nictune {

// Keeps the plan in the report, so that the operator sees what was refused.
void refuse(ChangeReport& report, const Error& error);

// Runs `attempt`. If that is refused, by its report or by an Error, journals `asked` as a refusal.
ChangeReport journal_any_refusal(NodeAccess& node, Entry asked, const std::function<ChangeReport()>& attempt);

}  // namespace nictune
