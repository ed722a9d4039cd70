#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace nictune {

enum class Exit : int {
  ok = 0,
  findings = 1,
  usage = 2,         // bad usage or input; nothing changed
  refused = 3,       // gate, conflict, lock or privilege; nothing changed
  failed = 4,        // everything is as it was before
  needs_person = 5,  // something is not restored, or is unknown
};

// What stops a command: the cause, and the next command for the operator to type.
class Error : public std::runtime_error {
 public:
  Error(Exit exit, const std::string& cause, std::string next)
      : std::runtime_error(cause), exit_(exit), next_(std::move(next)) {}

  Exit exit() const { return exit_; }
  const std::string& next() const { return next_; }

 private:
  Exit exit_;
  std::string next_;
};

}  // namespace nictune
