#pragma once

#include <sys/types.h>

#include <optional>

#include "knobs/base/files.h"
#include "knobs/base/time.h"

namespace nictune {

enum class Signals {
  shared,    // in our process group: Ctrl-C reaches it
  ours,      // in a group of its own, which only we signal; told to stop if we die
  shielded,  // in a session of its own, with the usual signals blocked
};

struct Launch {
  Strings command;  // the first word is a path; no shell is involved
  Strings environment;
  Signals signals = Signals::shielded;
  int input = -1;  // -1: /dev/null
  int output = -1;
  int errors = -1;
  int held = -1;                   // stays open in the child, as descriptor 3
  std::optional<Account> account;  // to run as, in place of root
  std::vector<gid_t> groups;
};

// A child process. It is never signalled unasked, not even by the destructor.
class Process {
 public:
  explicit Process(const Launch& launch);

  // The exit code, or 128 + the signal; nothing if it still runs after `limit`.
  std::optional<int> wait_for(Seconds limit);
  int wait() { return *wait_for(Seconds::max()); }
  void signal_group(int signal) const;

 private:
  pid_t pid_;
  std::optional<int> status_;
};

struct Output {
  std::optional<int> status;  // nothing: still running
  std::string out;
  std::string err;

  bool succeeded() const { return status == 0; }
  // One line on why it did not succeed.
  std::string complaint() const;
};

// Runs `launch` with its output going to files, and stops waiting, but no more, after `limit`.
Output run_captured(Launch launch, Seconds limit);

Strings clean_environment();
Strings inherited_environment();

// The descriptors above 2 that are open now.
std::vector<int> open_descriptors();

}  // namespace nictune
