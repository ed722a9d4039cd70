#include "knobs/process/interrupt.h"

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>

namespace nictune {
namespace {

std::atomic<bool> interrupt_seen = false;

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (interrupt_seen || (action.sa_handler == SIG_IGN && signal == SIGHUP)) continue;  // nohup still holds
    action.sa_handler = [](int) { interrupt_seen = true; };
    // A second Ctrl-C ends the program, but one lost terminal sends several hang-ups.
    action.sa_flags = SA_RESTART | (signal == SIGHUP ? 0 : static_cast<int>(SA_RESETHAND));
    sigaction(signal, &action, nullptr);
  }
}

bool interrupted() { return interrupt_seen; }

bool sleep_unless_interrupted(Seconds duration) {
  const Seconds end = uptime() + duration;
  for (Seconds left = duration; left > Seconds(0) && !interrupted(); left = end - uptime()) {
    poll(nullptr, 0, static_cast<int>(std::ceil(std::min(left.count(), 5.0) * 1000)));
  }
  return !interrupted();
}

}  // namespace nictune
