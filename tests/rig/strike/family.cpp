#include "tests/rig/strike/family.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "tests/rig/node/processes.h"

namespace rig {
namespace {

[[noreturn]] void become(std::vector<std::string>& command) {
  setpgid(0, 0);
  // A shell ignores some of these in background jobs, and a strike by signal would then do nothing.
  for (const int number : {SIGINT, SIGHUP, SIGPIPE}) signal(number, SIG_DFL);
  // LeakSanitizer needs ptrace for itself, and fails the program without it.
  const char* options = getenv("ASAN_OPTIONS");
  setenv("ASAN_OPTIONS", fmt::format("{}:detect_leaks=0", options ? options : "").c_str(), 1);
  const std::vector<char*> words = argument_vector(command);
  raise(SIGSTOP);
  execvp(words.front(), words.data());
  perror(words.front());
  _exit(127);
}

}  // namespace

pid_t launch_traced(std::vector<std::string> command) {
  check(prctl(PR_SET_CHILD_SUBREAPER, 1), "prctl");
  signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  check(child, "fork");
  if (child == 0) become(command);
  check(waitpid(child, nullptr, WUNTRACED), "waitpid");
  constexpr long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                           PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  const long seized = ptrace(PTRACE_SEIZE, child, nullptr, options);
  kill(child, seized == 0 ? SIGCONT : SIGKILL);
  check(seized, "ptrace");
  return child;
}

std::vector<pid_t> own_children() {
  std::vector<pid_t> children = all_processes();
  std::erase_if(children, [](pid_t pid) { return status_field(pid, "PPid") != getpid(); });
  return children;
}

bool is_traced_by_us(pid_t thread) { return status_field(thread, "TracerPid") == getpid(); }

bool has_untraced_descendant() {
  return std::ranges::any_of(all_processes(), [](pid_t pid) {
    const pid_t parent = status_field(pid, "PPid");
    const bool is_zombie = status_field(pid, "VmSize") == 0;
    return !is_zombie && !is_traced_by_us(pid) && (parent == getpid() || is_traced_by_us(parent));
  });
}

}  // namespace rig
