#include "agent/node/user_command.h"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "knobs/accounts.h"
#include "knobs/base/ranges.h"
#include "knobs/process/interrupt.h"

namespace nictune {
namespace {

constexpr Seconds kTimeToStop{5};

Launch launch_for(const UserCommand& command) {
  Launch launch{.command = {"/usr/bin/env", "--"}, .environment = inherited_environment(), .signals = Signals::ours};
  launch.account = sudo_caller();
  if (launch.account) {
    const UserRecord user = user_record(launch.account->uid);
    launch.groups = groups_of(launch.account->uid);
    extend(launch.command, {"HOME=" + user.home, "USER=" + user.name, "LOGNAME=" + user.name});
  }
  extend(launch.command, command.extra_environment);
  extend(launch.command, command.words);
  return launch;
}

std::optional<std::string> supervise(Process& process, const UserCommand& command) {
  const Seconds start = uptime();
  const auto must_stop = [&] {
    return (command.stops_on_interrupt && interrupted()) || uptime() - start > command.limit;
  };
  std::optional<int> status;
  while (!status && !must_stop()) status = process.wait_for(Seconds(0.05));
  if (status == 0) return std::nullopt;
  if (status) return *status == 127 ? "was not found (exit 127)" : fmt::format("exited with {}", *status);
  process.signal_group(SIGTERM);
  process.wait_for(kTimeToStop);
  process.signal_group(SIGKILL);
  process.wait();
  return interrupted() ? "was interrupted" : "did not end within " + format_duration(command.limit);
}

// Copies until `finished`, and then what is left: a daemon that the command started may keep its end open for ever.
void relay(const Descriptor& from, Descriptor to, const std::atomic<bool>& finished) {
  std::vector<char> block(1 << 16);
  while (true) {
    const bool was_finished = finished;
    pollfd event{from.get(), POLLIN, 0};
    if (poll(&event, 1, was_finished ? 0 : 20) <= 0) {
      if (was_finished) return;
      continue;
    }
    const ssize_t size = TEMP_FAILURE_RETRY(read(from.get(), block.data(), block.size()));
    if (size <= 0) return;
    write_all(to.get(), {block.data(), static_cast<std::size_t>(size)});
  }
}

}  // namespace

std::optional<std::string> run_user_command(const UserCommand& command, const std::function<void(int)>& read) {
  catch_interrupts();
  Launch launch = launch_for(command);
  Pipe output = make_pipe();
  Pipe copy = make_pipe();
  launch.output = launch.errors = read ? output.write_end.get() : STDERR_FILENO;
  Process process(launch);
  if (!read) return supervise(process, command);

  output.write_end = Descriptor();
  std::atomic<bool> finished = false;
  auto relaying =
      std::async(std::launch::async, relay, std::cref(output.read_end), std::move(copy.write_end), std::cref(finished));
  auto reading = std::async(std::launch::async, [&] {
    const Descriptor input = std::move(copy.read_end);
    read(input.get());
  });
  auto failure = supervise(process, command);
  finished = true;
  relaying.get();
  reading.get();
  return failure;
}

}  // namespace nictune
