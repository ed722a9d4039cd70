#include "agent/node/daemon.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "knobs/base/error.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// The scope is stopped with a signal that tools ignore, since any other could leave a card's semaphore held.
constexpr int kScopeStopSignal = SIGURG;
constexpr Seconds kTimeToMove{1};

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

void let_go_of_caller(const std::vector<int>& kept) {
  for (const int descriptor : open_descriptors()) {
    if (!includes(kept, descriptor)) close(descriptor);
  }
  const Descriptor null(open("/dev/null", O_RDWR));
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null.get(), standard);
}

}  // namespace

void start_daemon(const std::vector<int>& kept, const std::function<void()>& life) {
  const sigset_t blocked = signal_set({SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGPIPE, kScopeStopSignal});
  sigset_t before;
  sigprocmask(SIG_BLOCK, &blocked, &before);
  const pid_t child = fork();
  if (child == 0) {
    setsid();
    if (fork() != 0) _exit(0);
    let_go_of_caller(kept);
    try {
      life();
    } catch (...) {  // it must never unwind into the caller's code
      _exit(1);
    }
    _exit(0);
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (child < 0) throw Error(Exit::failed, "cannot start a worker: the system is out of processes or memory", "ps aux");
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
}

bool leave_cgroup(const Context& context) {
  if (!path_exists(context.root / "run/systemd/system")) return true;
  const std::string scope = fmt::format("nictune-{}.scope", new_run_id());
  try {
    // No word of it can hold a blank.
    const std::string request = fmt::format(
        "call org.freedesktop.systemd1 /org/freedesktop/systemd1 org.freedesktop.systemd1.Manager StartTransientUnit "
        "ssa(sv)a(sa(sv)) {} fail 4 PIDs au 1 {} KillSignal i {} SendSIGKILL b false CollectMode s inactive-or-failed "
        "0",
        scope, getpid(), kScopeStopSignal);
    const auto words = split(request);
    const Output call = Tools{context.root, Seconds(5)}.run_named("busctl", {words.begin(), words.end()});
    // The call only queues the move, and a child forked before it would stay behind.
    const auto has_moved = [&] { return contains(read_trimmed("/proc/self/cgroup").value_or(scope), scope); };
    for (const Seconds start = uptime(); call.succeeded() && !has_moved() && uptime() - start < kTimeToMove;) {
      std::this_thread::sleep_for(Seconds(0.002));
    }
    return call.succeeded() && has_moved();
  } catch (const Error&) {  // an untrusted busctl is not run
    return false;
  }
}

bool wait_for_stop_signal(Seconds limit) {
  const sigset_t wanted = signal_set({SIGTERM, kScopeStopSignal});
  const auto whole = std::chrono::duration_cast<std::chrono::seconds>(limit);
  const timespec wait{whole.count(), std::chrono::duration_cast<std::chrono::nanoseconds>(limit - whole).count()};
  return sigtimedwait(&wanted, nullptr, &wait) > 0;
}

}  // namespace nictune
