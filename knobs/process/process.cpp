#include "knobs/process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <boost/version.hpp>
#include <csignal>
// Boost takes vfork for gone wherever POSIX 2008 holds; Linux has kept it.
#define BOOST_POSIX_HAS_VFORK 1
#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
namespace bp = boost::process;
#endif

#include "knobs/base/error.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr Seconds kPollWithoutPidfd{0.01};  // before Linux 5.3

// Runs between vfork and exec, in our memory, so it makes system calls only.
void prepare_child(const Launch& launch) {
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  int target = 0;
  for (const int source : {launch.input, launch.output, launch.errors}) dup2(source < 0 ? null : source, target++);
  if (launch.held >= 0) fcntl(dup2(launch.held, 3), F_SETFD, 0);

  if (const auto& account = launch.account) {
    if (syscall(SYS_setgroups, launch.groups.size(), launch.groups.data()) != 0 ||
        syscall(SYS_setgid, account->gid) != 0 || syscall(SYS_setuid, account->uid) != 0) {
      _exit(126);
    }
  }

  sigset_t blocked;
  sigemptyset(&blocked);
  if (launch.signals == Signals::shielded) {
    setsid();
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGURG}) sigaddset(&blocked, signal);
  } else {
    std::signal(SIGPIPE, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (launch.signals == Signals::ours) setpgid(0, 0);
  }
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
}

std::vector<char*> c_strings(const Strings& words) {
  std::vector<char*> pointers = mapped(words, [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const Launch& launch) {
  const std::vector<char*> arguments = c_strings(launch.command);
  const std::vector<char*> environment = c_strings(launch.environment);
  // Not through bp::args, which strips quotes from an argument and cannot take an empty one.
  const auto set_vectors = [&](auto& executor) {
    executor.cmd_line = arguments.data();
    executor.env = const_cast<char**>(environment.data());
  };
  std::error_code error;
  // With fork, Boost.Process opens an error pipe without O_CLOEXEC, so that two threads could not launch at once.
  bp::child child(
      bp::exe = launch.command.front(), bp::posix::use_vfork, error, bp::extend::on_setup = set_vectors,
      bp::extend::on_exec_setup = [&](auto&) { prepare_child(launch); });
  if (error) throw std::system_error(error, "cannot run " + launch.command.front());
  child.detach();
  return child.id();
}

}  // namespace

Process::Process(const Launch& launch) : pid_(spawn(launch)) {}

std::optional<int> Process::wait_for(Seconds limit) {
  const Seconds start = uptime();
  const Descriptor exits(status_ ? -1 : static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
  while (!status_) {
    int status = 0;
    const pid_t ended = waitpid(pid_, &status, WNOHANG);
    if (ended < 0) throw std::system_error(errno, std::generic_category(), "cannot wait for a tool");
    if (ended == pid_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else if (uptime() - start >= limit) {
      break;
    } else {
      pollfd event{exits.get(), POLLIN, 0};
      const Seconds nap = std::min(limit - (uptime() - start), exits.valid() ? Seconds(1) : kPollWithoutPidfd);
      poll(&event, 1, static_cast<int>(std::ceil(std::max(nap.count(), 0.0) * 1000)));
    }
  }
  return status_;
}

void Process::signal_group(int signal) const { kill(-pid_, signal); }

std::string Output::complaint() const {
  if (!status) return "it is still running past tool_timeout";
  const auto lines = split(err.empty() ? out : err, "\n");
  return lines.empty() ? fmt::format("exit {}", *status) : std::string(trim(lines.back()));
}

Output run_captured(Launch launch, Seconds limit) {
  const Descriptor out = memory_file();
  const Descriptor err = memory_file();
  launch.output = out.get();
  launch.errors = err.get();
  const auto status = Process(launch).wait_for(limit);
  return {status, contents_of(out), contents_of(err)};
}

Strings clean_environment() { return {"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL=C"}; }

Strings inherited_environment() {
  Strings variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  return variables;
}

std::vector<int> open_descriptors() {
  std::vector<int> descriptors;
  for (const std::string& name : list_folder("/proc/self/fd")) {
    const int number = std::stoi(name);
    if (number > 2 && fcntl(number, F_GETFD) >= 0) descriptors.push_back(number);
  }
  return descriptors;
}

}  // namespace nictune
