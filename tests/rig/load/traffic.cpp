#include "tests/rig/load/traffic.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "tests/rig/load/flow.h"

namespace rig {
namespace {

// Whoever reads the command's output waits until every copy of its pipes is closed.
void leave_caller() {
  setsid();
  std::vector<int> inherited;
  for (const fs::path& entry : fs::directory_iterator("/proc/self/fd")) {
    inherited.push_back(parse<int>(entry.filename().string()));
  }
  for (const int descriptor : inherited) close(descriptor);
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) check(open("/dev/null", O_RDWR), "/dev/null");
}

}  // namespace

void run_traffic(const Traffic& traffic) {
  Flow flow(Node::open_all(traffic.roots), traffic.only, parse_load(traffic.load));
  const Seconds total(traffic.seconds), first_step = std::min(total, Flow::tick);
  flow.advance_to(first_step);
  if (traffic.detach) {
    const pid_t background = fork();
    check(background, "fork");
    if (background > 0) return fmt::print("{}\n", background);
    leave_caller();
  }
  flow.run(total - first_step, total);
}

}  // namespace rig
