// The one engine that writes to the hardware.
#pragma once

#include "agent/change/report.h"
#include "agent/node/access.h"

namespace nictune {

struct Transaction {
  Entry entry;  // with its ports and changes
  Observation seen;
  std::optional<Seconds> confirm_within;
  Outcome success;                   // may carry what a rollback had to leave out
  std::function<void()> on_success;  // further records, made durable together with the outcome
};

// Journals the intent, writes, reads back and journals the outcome. On any failure it restores every card.
ChangeReport run_transaction(NodeAccess& node, Transaction transaction);

// Takes the hardware back to `target`, and journals the entry as failed or, with a remainder, as stuck.
// `outcome` may already hold a remainder that the caller had to leave.
void go_back(NodeAccess& node, Entry& entry, Driver& driver, const State& target, Outcome outcome);

// The changes that would drop the link of a port in use, with the reason.
Obstacles disruptions(const Tools& tools, const Ports& ports, const Changes& changes, const std::string& next);

}  // namespace nictune
