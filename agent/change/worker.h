// Every write happens in a worker that has left the caller's session, so that a lost terminal changes nothing.
// A watcher above it recovers if it dies. Afterwards the worker stays for as long as a timer or a tool needs it.
#pragma once

#include "agent/change/report.h"
#include "agent/node/access.h"

namespace nictune {

struct Job {
  std::function<Json(NodeAccess&)> run;
  // Answers in place of a worker that died. By default the job is taken to be safe to repeat.
  std::function<Json(NodeAccess&)> after_crash;
  Seconds patience{0};  // for another writer's lock
};

// Returns what the job returned, or throws its Error. The caller must have no journal open and no other thread.
Json run_detached(const Context& context, const Job& job);

// For a job that is one transaction: after a crash it recovers, and reports what the journal says became of it.
ChangeReport run_change(const Context& context, const std::function<ChangeReport(NodeAccess&)>& change);

}  // namespace nictune
