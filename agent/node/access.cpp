#include "agent/node/access.h"

#include "agent/node/seen.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// A command that would not wait for the lock is refused, and that is an entry like any other refusal.
Lock lock_or_journal_refusal(const Context& context, Seconds patience) {
  try {
    return Lock::for_writing(context, patience);
  } catch (const Error& refusal) {
    if (patience > Seconds(0)) throw;
    try {
      Journal journal = context.open_journal();
      journal.require_sound();
      Entry entry = context.new_entry(Kind::refusal, "a change, for want of the lock");
      entry.details["refused"] = refusal.what();
      journal.append(entry);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the lock is the cause that the caller needs
    }
    throw;
  }
}

}  // namespace

NodeAccess::NodeAccess(const Context& given, Lock lock, bool records)
    : context(given),
      tools(given.tools(lock.descriptor())),
      present(discover_ports(given.root)),
      lock_(std::move(lock)),
      records_(records && lock_.descriptor() >= 0) {}

NodeAccess NodeAccess::onlooker(const Context& context) {
  NodeAccess node = reader(context);
  node.records_ = false;
  return node;
}

NodeAccess NodeAccess::reader(const Context& context) {
  NodeAccess node(context, Lock::for_reading(context), true);
  node.use_journal([&] {
    if (auto journal = context.existing_journal(context.journal_path())) node.journal_.emplace(std::move(*journal));
  });
  return node;
}

NodeAccess NodeAccess::writer(const Context& context, Seconds patience) {
  NodeAccess node(context, lock_or_journal_refusal(context, patience), true);
  node.is_writer_ = true;
  node.journal().require_sound();
  return node;
}

void NodeAccess::use_journal(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (is_writer_) throw;
    journal_error_ = error;
  }
}

Observation NodeAccess::observe(const Ports& ports, Query query) {
  Settings locked = is_locked_out() ? std::exchange(query.flash, {}) : Settings();
  const bool lacks_current = is_locked_out() && std::exchange(query.current_if_no_live, false);
  if (!query.flash.empty()) context.progress("reading " + count_of(by_card(ports).size(), "card"));
  Observation seen = nictune::observe(tools, ports, query);
  if (lacks_current) locked.merge(seen.without_live_file());
  for (const Port& port : ports) {
    for (const Setting setting : locked) {
      for (const Layer layer : {Layer::next_boot, Layer::current, Layer::factory}) {
        seen.unknown[{port.id, layer, setting}] = {
            "flash was not read, because this node is locked by " + lock_.holder(), "nictune status",
            Obstacle::Kind::locked};
      }
    }
  }
  if (records_) use_journal([&] { notice_changes(context, journal(), present, seen.values); });
  return seen;
}

Journal& NodeAccess::journal() {
  if (journal_if_any() == nullptr) journal_.emplace(context.open_journal());
  return *journal_;
}

const Journal* NodeAccess::journal_if_any() const {
  if (!journal_ && journal_error_) throw Error(*journal_error_);
  return journal_ ? &*journal_ : nullptr;
}

Problems NodeAccess::troubles() const {
  return journal_error_ ? Problems{{"", journal_error_->what(), journal_error_->next()}} : Problems();
}

void NodeAccess::require_unlocked() const {
  if (is_locked_out()) throw Error(Exit::refused, "this node is locked by " + lock_.holder(), "nictune recover");
}

Error blocked_by(const Obstacles& obstacles, const Ports& ports) {
  const Problems problems = summarize(obstacles, ports);
  return {any_overdue(obstacles) ? Exit::needs_person : Exit::refused, join(mapped(problems, &Problem::sentence), "; "),
          problems.front().next};
}

}  // namespace nictune
