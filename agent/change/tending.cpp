#include "agent/change/tending.h"

#include <csignal>
#include <thread>

#include "agent/change/recovery.h"
#include "agent/change/timer.h"
#include "agent/node/daemon.h"

namespace nictune {
namespace {

constexpr Seconds kTimerPoll{0.5};
constexpr int kMostAttempts = 3;  // each may write flash

bool waits_for_lock(const Entry& entry) {
  return entry.status == Status::started ||
         (entry.status == Status::stuck && entry.outcomes.back().details.contains("tool_overdue"));
}

// The journal is opened anew each time: it may be replaced while a timer runs.
Entries open_entries(const Context& context) {
  const auto journal = context.existing_journal(context.journal_path());
  return journal ? journal->find({.statuses = {Status::started, Status::stuck, Status::pending}}) : Entries();
}

void recover_when_free(const Context& context) {
  NodeAccess node = NodeAccess::writer(context, Seconds::max());
  recover(node);
}

bool is_pending(const Context& context, EntryId id) {
  return std::ranges::any_of(open_entries(context),
                             [&](const Entry& entry) { return entry.id == id && entry.status == Status::pending; });
}

void run_timer(const Context& context, const Entry& pending) {
  for (int attempts = 0; attempts < kMostAttempts;) {
    if (const Seconds left = time_left(context.root, pending); left > Seconds(0)) {
      if (wait_for_stop_signal(std::min(left, kTimerPoll))) clear_deadline(context.root, pending.id);
      continue;
    }
    try {
      if (!is_pending(context, pending.id)) return;
      recover_when_free(context);
      if (!is_pending(context, pending.id)) return;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a full disk or a busy journal may pass
    }
    if (time_left(context.root, pending) == Seconds(0) && ++attempts < kMostAttempts) {
      std::this_thread::sleep_for(Seconds(attempts * attempts));
    }
  }
}

}  // namespace

void tend(const Context& context) {
  try {
    if (std::ranges::any_of(open_entries(context), waits_for_lock)) recover_when_free(context);
    for (const Entry& entry : open_entries(context)) {
      if (entry.status == Status::pending) run_timer(context, entry);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nobody listens; the journal shows what is left
  }
}

}  // namespace nictune
