#pragma once

#include "agent/change/report.h"
#include "agent/fleet/protocol.h"
#include "agent/node/access.h"

namespace nictune {

using StepTable = std::map<std::string, std::function<Json(const Context&, const NodeRequest&)>>;

StepTable survey_steps();    // status, diff, check, history
StepTable change_steps();    // plan, apply, renew, confirm, rollback
StepTable sampling_steps();  // prepare-sampling, start-sampling, collect, verdict
StepTable trial_steps();     // trial-begin, trial-switch, trial-end

// Runs in a detached worker, and waits a while for a step that is still at work, such as an earlier try of this one.
Json as_writer(const Context& context, const std::function<Json(NodeAccess&)>& step);

void throw_unless_ok(const ChangeReport& report);
// For a step that takes no lock.
std::optional<Entry> pending_entry_of(const Context& context, const std::string& run);

// What one step leaves for a later one, in /run. Null if there is none.
Json run_note(const Context& context, const std::string& run, std::string_view name);
void set_run_note(const Context& context, const std::string& run, std::string_view name, const Json& note);
void drop_run_note(const Context& context, const std::string& run, std::string_view name);
void drop_sampling_notes(const Context& context, const std::string& run);

}  // namespace nictune
