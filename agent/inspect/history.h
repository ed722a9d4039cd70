#pragma once

#include "agent/node/context.h"

namespace nictune {

struct HistoryRequest {
  std::optional<Setting> knob;
  std::string user;
  std::optional<Time> since;
  std::optional<Time> until;
  EntryId before = 0;
  std::size_t limit = 20;  // 0: all
  bool with_trial_steps = false;

  NICTUNE_JSON(HistoryRequest, knob, user, since, until, before, limit, with_trial_steps)
};

// The context's devices match by the name that a port had then, and by the identity of the port that has it now.
Filter history_filter(const Context& context, const HistoryRequest& request);

// One entry in a few words.
struct HistoryRow {
  Time time;
  Kind kind = Kind::apply;
  Status status = Status::recorded;
  std::string who;
  std::string what;
  std::string why;
  std::string run;
  std::string nodes;  // in a fleet

  NICTUNE_JSON(HistoryRow, time, kind, status, who, what, why, run, nodes)
};
// With a knob, `what` has that knob's changes alone.
HistoryRow history_row(const Entry& entry, std::optional<Setting> knob);

}  // namespace nictune
