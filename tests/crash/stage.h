// What the tests of this folder share.
#pragma once

#include <unistd.h>

#include <csignal>

#include "knobs/base/ranges.h"
#include "tests/support/expectations.h"

namespace nictune::testing {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

inline const Strings kTwoCards{"--cards", "2"};
inline const Strings kTune{"apply", "allreduce", "--yes", "--override", "a test"};
inline const std::string kJournalFile = "var/lib/nictune/journal.db";
constexpr Account kNobody{65534, 65534};

// "apply applied" for each entry, oldest first.
Strings story_of(const NodeView& node, const Strings& filters = {});
// Live, current and next boot, as NodeView::values gives them.
std::string time_reset_of(const NodeView& node);

// Throws if it fails.
std::string sql_on(const NodeView& node, const std::string& statements);

// In `body`, $root is the node's folder.
void install_script(const NodeView& node, const std::string& relative, const std::string& body);
// Puts `prologue` in front of the node's mstconfig.
void wrap_mstconfig(const NodeView& node, const std::string& prologue);

// The processes of this name that were given the node as their root.
std::vector<pid_t> processes_on(const NodeView& node, const std::string& name);
pid_t parent_of(pid_t pid);

// Keeps `mstconfig set` on the second card from starting until it is released.
class HeldWrite {
 public:
  explicit HeldWrite(const NodeView& node);

  // The tool's pid, once it waits.
  pid_t await() const;
  void release() const;
  // Once it has gone on: whether no signal came, handled or blocked.
  bool was_left_in_peace() const;

 private:
  const NodeView& node_;
};

}  // namespace nictune::testing
