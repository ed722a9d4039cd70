#include "agent/change/timer.h"

#include <unistd.h>

#include "knobs/base/error.h"

namespace nictune {
namespace {

Path deadline_file(const Root& root, EntryId entry) { return root.run_file(fmt::format("deadline-{}", entry)); }

}  // namespace

void set_deadline(const Root& root, EntryId entry, Seconds from_now) {
  replace_file(deadline_file(root, entry), fmt::format("{:.3f}\n", (uptime() + from_now).count()));
}

void clear_deadline(const Root& root, EntryId entry) { unlink(deadline_file(root, entry).c_str()); }

Seconds time_left(const Root& root, const Entry& entry) {
  const Seconds deadline(read_number<double>(deadline_file(root, entry.id)).value_or(0));
  return entry.boot_id == root.boot_id() ? std::max(Seconds(0), deadline - uptime()) : Seconds(0);
}

std::optional<Entry> pending_entry(const Journal& journal, const std::string& run) {
  return journal.newest({.statuses = {Status::pending}, .run = run});
}

void require_nothing_pending(const Context& context, const Journal& journal) {
  const auto pending = pending_entry(journal);
  if (!pending) return;
  const bool is_trial = pending->kind == Kind::trial_step;
  throw Error(Exit::refused,
              fmt::format("entry {} ({}, by {}{}) is pending for another {}: {}", pending->id, pending->summary,
                          pending->actor.who(), pending->run.empty() ? "" : ", run " + pending->run,
                          format_duration(time_left(context.root, *pending)),
                          is_trial ? "a trial is running" : "confirm it or roll it back first"),
              is_trial || !pending->run.empty() ? fmt::format("nictune history {}", pending->id) : "nictune confirm");
}

bool has_boot_unit(const Root& root) {
  std::error_code absent;
  return exists(
      std::filesystem::symlink_status(root / "etc/systemd/system/multi-user.target.wants/nictune.service", absent));
}

}  // namespace nictune
