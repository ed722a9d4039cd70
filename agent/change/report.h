#pragma once

#include "agent/change/gate.h"
#include "knobs/base/error.h"

namespace nictune {

// What a writing command planned, and what came of it.
struct ChangeReport {
  Exit exit = Exit::ok;
  std::string headline;
  std::string next;
  EntryId entry = 0;
  std::optional<Status> status;
  Ports ports;
  Strings left_out;
  Changes changes;
  std::optional<GateDecision> gate;
  Strings notes;
  Problems problems;
  Changes remainder;     // `before` is what was found, `after` what it should be
  std::string digest;    // of the plan and all that it rests on
  bool changed = false;  // in a dry run: would change

  NICTUNE_JSON(ChangeReport, exit, headline, next, entry, status, ports, left_out, changes, gate, notes, problems,
               remainder, digest, changed)
};

// From the journal's record alone, so that it is the same whether or not the worker lived to tell it.
ChangeReport report_of(const Entry& transaction);

}  // namespace nictune
