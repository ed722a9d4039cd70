#include "tests/rig/strike/strike.h"

#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <utility>

#include "tests/rig/node/power.h"
#include "tests/rig/strike/calls.h"
#include "tests/rig/strike/family.h"

namespace rig {
namespace {

constexpr int timed_out_status = 124, system_call_stop = SIGTRAP | 0x80;

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

// Interrupts every wait now and then, so that the clock gets looked at.
void start_ticking() {
  struct sigaction wake{};
  wake.sa_handler = [](int) {};
  sigaction(SIGALRM, &wake, nullptr);
  constexpr timeval tick{.tv_usec = 20'000};
  const itimerval timer{.it_interval = tick, .it_value = tick};
  check(setitimer(ITIMER_REAL, &timer, nullptr), "setitimer");
}

class Supervisor {
 public:
  explicit Supervisor(const Strike& plan)
      : plan_(plan), faults_(plan.fail_writes, plan.drop_writes), action_(plan.action) {
    if (!action_ && faults_.empty()) action_ = Action::kill;
    if (action_ != Action::power_cut) return;
    if (plan.root.empty()) throw std::invalid_argument("power-cut needs --root");
    node_ = Node::open(plan.root);
  }

  int run() {
    first_ = launch_traced(plan_.command);
    threads_[first_];
    start_ticking();
    const Clock::time_point start = Clock::now();
    bool timed_out = false;
    while (!timed_out && !power_is_cut_ && !(releasing_ && threads_.empty()) && await_event()) {
      if (!releasing_ && only_sleepers_remain()) start_releasing();
      timed_out = seconds_since(start) > plan_.timeout;
    }
    if (timed_out || power_is_cut_) kill_family();
    if (power_is_cut_) boot(*node_);
    if (timed_out) fmt::print(stderr, "strike: timed out after {} s\n", plan_.timeout);
    fmt::print(stderr, "strike: steps={} struck={}\n", steps_, struck_ ? "yes" : "no");
    return timed_out ? timed_out_status : exit_status_.value_or(128 + SIGKILL);
  }

 private:
  struct Thread {
    std::optional<long> result;  // of the call that it is in, which was skipped
  };

  // Such as a timer that waits for a confirmation.
  bool only_sleepers_remain() {
    if (plan_.leave_after == 0 || !exit_status_ || seconds_since(last_activity_) < plan_.leave_after) return false;
    if (!has_untraced_descendant()) return true;
    last_activity_ = Clock::now();
    return false;
  }

  // Only a stopped thread can be released; one that is still traced when this process ends is killed.
  void start_releasing() {
    releasing_ = true;
    for (const auto& [thread, state] : threads_) Tracee(thread).interrupt();
  }

  // Returns false when there is nobody left to wait for.
  bool await_event() {
    int status = 0;
    const pid_t thread = waitpid(-1, &status, __WALL);
    if (thread < 0) return errno == EINTR;
    if (WIFSTOPPED(status)) {
      threads_.try_emplace(thread);
      on_stop(thread, WSTOPSIG(status), status >> 16);
      return true;
    }
    threads_.erase(thread);
    last_activity_ = Clock::now();
    if (thread == first_ && !exit_status_) {
      exit_status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return true;
  }

  void on_stop(pid_t thread, int signal, int event) {
    const Tracee tracee(thread);
    if (killing_all_) {
      kill(thread, SIGKILL);
    } else if (releasing_) {
      threads_.erase(thread);
      tracee.release(event == 0 && signal != system_call_stop ? signal : 0);
    } else if (signal == system_call_stop) {
      on_system_call(thread);
      tracee.resume();
    } else if (event == PTRACE_EVENT_EXEC && std::exchange(started_, true)) {
      threads_.erase(tracee.event_pid());  // the id that the thread had before
      threads_.erase(thread);
      tracee.release();
    } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
      tracee.stay_stopped();
    } else {
      const bool forked = event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE;
      // The child may already have reported, and even have ended.
      if (forked && is_traced_by_us(tracee.event_pid())) threads_.try_emplace(tracee.event_pid());
      tracee.resume(event == 0 ? signal : 0);
    }
  }

  void on_system_call(pid_t thread) {
    const Tracee tracee(thread);
    std::optional<long>& result = threads_[thread].result;
    const std::optional<SystemCall> call = tracee.entering();
    if (!call && result) tracee.set_result(*std::exchange(result, std::nullopt));
    if (!call || !started_) return;
    if (is_step(tracee, *call) && !survives_step(thread)) return;
    if (steps_ >= plan_.at) result = faults_.result_for(tracee, *call);
    if (result) struck_ = true;
    if (!result) result = play_driver(tracee, *call);
    if (result) tracee.skip_call();
  }

  // A thread that is killed at a call's entry never makes the call.
  bool survives_step(pid_t thread) {
    ++steps_;
    last_activity_ = Clock::now();
    const bool second_strike = plan_.then > 0 && steps_ == plan_.at + plan_.then;
    if (!second_strike && (steps_ != plan_.at || !action_)) return true;
    struck_ = true;
    const Action action = second_strike ? Action::kill : *action_;
    if (action == Action::interrupt || action == Action::hangup) {
      signal_first_group(action == Action::interrupt ? SIGINT : SIGHUP);
      return true;
    }
    kill(thread, SIGKILL);
    if (action != Action::kill) kill_traced();
    power_is_cut_ = action == Action::power_cut;
    return false;
  }

  // The group's id is ours only for as long as one of our processes is in it.
  void signal_first_group(int signal) const {
    const auto in_group = [&](const auto& entry) { return getpgid(entry.first) == first_; };
    if (!exit_status_ || std::ranges::any_of(threads_, in_group)) kill(-first_, signal);
  }

  void kill_traced() {
    killing_all_ = true;
    for (const auto& [thread, state] : threads_) kill(thread, SIGKILL);
  }

  // Each death hands that process's children to this one.
  void kill_family() {
    kill_traced();
    do {
      for (const pid_t child : own_children()) kill(child, SIGKILL);
    } while (await_event());
  }

  const Strike& plan_;
  WriteFaults faults_;
  std::optional<Action> action_;
  std::optional<Node> node_;
  pid_t first_ = 0;
  std::map<pid_t, Thread> threads_;
  std::optional<int> exit_status_;
  unsigned steps_ = 0;
  bool started_ = false;  // the first exec, which is the command's own, is over
  bool struck_ = false, killing_all_ = false, power_is_cut_ = false, releasing_ = false;
  Clock::time_point last_activity_;
};

}  // namespace

int run_strike(const Strike& strike) { return Supervisor(strike).run(); }

}  // namespace rig
