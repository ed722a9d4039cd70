// A thread that is stopped under ptrace. It may be killed at any time, so no call here throws.
#pragma once
#include <array>

#include "tests/rig/node/files.h"

namespace rig {

struct SystemCall {
  uint64_t number;
  std::array<uint64_t, 6> arguments;
};

class Tracee {
 public:
  explicit Tracee(pid_t thread) : thread_(thread) {}

  // Nothing when the thread is stopped on its way out of a call.
  std::optional<SystemCall> entering() const;
  pid_t event_pid() const;

  std::string memory(uint64_t address, size_t size) const;
  std::string text(uint64_t address) const;
  // The path of an open file, or of the working directory for AT_FDCWD; empty if there is none.
  std::string path_of(uint64_t descriptor) const;

  // At a call's entry.
  void set_argument(size_t index, uint64_t value) const;
  void skip_call() const;
  // At its exit.
  void set_result(long result) const;

  void resume(int signal = 0) const;
  void stay_stopped() const;
  void release(int signal = 0) const;
  void interrupt() const;  // stops a running thread

 private:
  pid_t thread_;
};

}  // namespace rig
