#pragma once

#include "agent/node/lock.h"
#include "knobs/base/error.h"
#include "knobs/hardware.h"

namespace nictune {

// A command's hold on the node: the lock, the journal and the ports that are present.
class NodeAccess {
 public:
  // Writes nothing, not even to the journal.
  static NodeAccess onlooker(const Context& context);
  // Journals the changes by others that it happens to see.
  static NodeAccess reader(const Context& context);
  // Only a detached worker takes this.
  static NodeAccess writer(const Context& context, Seconds patience);

  // Leaves the cards alone while a writer has them: their flash is then unknown.
  Observation observe(const Ports& ports, Query query);

  bool has_journal() const { return journal_.has_value(); }
  // Throws what kept the journal from opening.
  Journal& journal();
  // Likewise, but null if the node simply has none yet.
  const Journal* journal_if_any() const;
  // What a reader should mention: a journal that it could not use.
  Problems troubles() const;
  // Whether a writer kept this reader out.
  bool is_locked_out() const { return !lock_.holder().empty(); }
  void require_unlocked() const;

  const Context& context;
  Tools tools;
  Ports present;

  // For a worker's transactions.
  std::string job_token;  // marks their entries, so that their fate can be told after a crash
  std::function<bool()> is_cancelled = [] { return false; };
  bool needs_tending = false;  // a timer or an overdue tool outlives the job

 private:
  NodeAccess(const Context& given, Lock lock, bool records);
  // A reader notes the failure and goes on.
  void use_journal(const std::function<void()>& action);

  Lock lock_;
  bool records_;
  bool is_writer_ = false;
  std::optional<Journal> journal_;
  std::optional<Error> journal_error_;
};

// The first of `obstacles` as what stops a command, with the other causes beside it.
Error blocked_by(const Obstacles& obstacles, const Ports& ports);

}  // namespace nictune
