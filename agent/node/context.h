#pragma once

#include <functional>

#include "journal/journal.h"
#include "knobs/selection.h"
#include "knobs/tools.h"
#include "profiles/config.h"

namespace nictune {

// Where a command runs, and for whom. It holds no open file, so it may cross a fork.
struct Context {
  Root root;
  Config config;
  Strings devices;  // from --devices
  Actor actor;
  std::function<void(const std::string&)> progress = [](const std::string&) {};
  bool is_service = false;         // the agent's own unit keeps its workers alive
  bool is_tied_to_caller = false;  // in a worker that systemd would not move out of its caller's cgroup

  Selection select(const Ports& present) const;
  Tools tools(int lock = -1) const { return {root, config.tool_timeout, lock}; }

  Path journal_path() const { return root / "var/lib/nictune/journal.db"; }
  Journal open_journal(const Path& path) const;
  Journal open_journal() const { return open_journal(journal_path()); }
  // Nothing if there is none yet.
  std::optional<Journal> existing_journal(const Path& path) const;

  Entry new_entry(Kind kind, std::string summary) const;
  Outcome outcome(Status status, std::string note) const;
};

// The person behind this process.
Actor current_actor(const Strings& arguments);

// Sorts by time, and is unique among heads: "20270131-140509-3fa2c1".
std::string new_run_id();

}  // namespace nictune
