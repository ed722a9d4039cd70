#include "agent/inspect/history.h"

#include "knobs/base/ranges.h"

namespace nictune {

Filter history_filter(const Context& context, const HistoryRequest& request) {
  Filter filter{.user = request.user,
                .setting = request.knob,
                .devices = context.devices,
                .since = request.since,
                .until = request.until,
                .before = request.before,
                .limit = request.limit};
  if (!request.with_trial_steps && !request.knob) filter.hidden_kind = Kind::trial_step;
  const Ports present = context.devices.empty() ? Ports() : discover_ports(context.root);
  for (const std::string& name : context.devices) {
    for (const Port& port : ports_named(context.root, present, name)) filter.devices.push_back(port.id.text());
  }
  return filter;
}

HistoryRow history_row(const Entry& entry, std::optional<Setting> knob) {
  const std::string changed =
      describe_changes(filtered(entry.changes, [&](const Change& change) { return !knob || change.setting == knob; }));
  const bool is_undo = entry.kind == Kind::rollback || entry.kind == Kind::revert;
  const bool says_enough =
      entry.kind == Kind::external || entry.kind == Kind::reboot || (is_undo && !entry.run.empty());
  std::string what = changed.empty() ? entry.summary : says_enough ? changed : entry.summary + ": " + changed;
  if (const Json gate = entry.details.value("gate", Json());
      gate.is_object() && !gate.value("overridden", "").empty()) {
    what += " (override: " + gate.value("overridden", "") + ")";
  }
  return {entry.time, entry.kind,   entry.status, author_of(entry.kind, entry.actor).who(),
          what,       entry.reason, entry.run};
}

}  // namespace nictune
