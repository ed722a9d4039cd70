// Which system calls count as steps, and what becomes of writes.
#pragma once
#include <vector>

#include "tests/rig/strike/tracee.h"

namespace rig {

// Whether the call writes or launches.
bool is_step(const Tracee& tracee, const SystemCall& call);

class WriteFaults {
 public:
  WriteFaults(const std::vector<std::string>& failing, const std::vector<std::string>& dropped);

  bool empty() const { return rules_.empty(); }
  // If the call is a write that is to fail or be dropped, the result to give in its place.
  std::optional<long> result_for(const Tracee& tracee, const SystemCall& call) const;

 private:
  struct Rule {
    std::string path_part;
    int error;  // 0 acknowledges the write
  };
  std::vector<Rule> rules_;
};

// A driver's attribute ignores truncation and takes each write whole. The plain file that stands for one would be left
// empty by a kill or a fault between open and write, so this plays the driver for live files and the MTU.
// Returns the result of a call that it has carried out itself.
std::optional<long> play_driver(const Tracee& tracee, const SystemCall& call);

}  // namespace rig
