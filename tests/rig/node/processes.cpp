#include "tests/rig/node/processes.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <sstream>

namespace rig {
namespace {

// A descriptor for one process: unlike its pid, it can never come to mean another.
class ProcessHandle {
 public:
  explicit ProcessHandle(pid_t pid) : handle_(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))) {
    if (handle_ < 0 && errno == ENOSYS) check(handle_, "pidfd_open");
  }
  ~ProcessHandle() { close(handle_); }
  ProcessHandle(const ProcessHandle&) = delete;
  ProcessHandle& operator=(const ProcessHandle&) = delete;

  bool send(int signal) const { return syscall(SYS_pidfd_send_signal, handle_, signal, nullptr, 0) == 0; }

  void await_end() const {
    constexpr int patience_ms = 10'000;
    pollfd ended{.fd = handle_, .events = POLLIN};
    poll(&ended, 1, patience_ms);
  }

 private:
  int handle_;
};

std::vector<std::string> nul_separated(const fs::path& path) {
  std::istringstream bytes(read_bytes(path).value_or(""));
  std::vector<std::string> words;
  for (std::string word; std::getline(bytes, word, '\0');) words.push_back(word);
  return words;
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code missing;
  return fs::equivalent(one, other, missing);
}

bool belongs_to(pid_t pid, const fs::path& root) {
  const fs::path proc = proc_folder(pid);
  const auto names_root = [&](const std::string& path) {
    return !path.empty() && is_same_file(proc / "cwd" / path, root);
  };
  const std::vector<std::string> words = nul_separated(proc / "cmdline");
  constexpr std::string_view joined = "--root=";
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] == "--root" && names_root(words[i])) return true;
    if (words[i].starts_with(joined) && names_root(words[i].substr(joined.size()))) return true;
  }
  // A wrapper is about to become a tool, but has no RIG_ROOT yet.
  if (words.size() > 1 && words[0] == "/bin/sh" && fs::path(words[1]).parent_path() == root / "usr/bin") return true;
  return std::ranges::count(nul_separated(proc / "environ"), "RIG_ROOT=" + root.string()) > 0;
}

std::set<pid_t> self_and_ancestors() {
  std::set<pid_t> line;
  for (pid_t pid = getpid(); pid > 0; pid = status_field(pid, "PPid")) line.insert(pid);
  return line;
}

}  // namespace

std::vector<char*> argument_vector(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

fs::path proc_folder(pid_t pid) { return "/proc/" + std::to_string(pid); }

std::vector<pid_t> all_processes() {
  std::vector<pid_t> pids;
  for (const fs::path& entry : fs::directory_iterator("/proc")) {
    const std::string name = entry.filename();
    if (std::isdigit(name.front())) pids.push_back(parse<pid_t>(name));
  }
  return pids;
}

pid_t status_field(pid_t pid, std::string_view name) {
  const std::string status = read_bytes(proc_folder(pid) / "status").value_or("");
  const std::string label = fmt::format("\n{}:", name);
  const size_t at = status.find(label);
  return at == std::string::npos ? 0 : std::stoi(status.substr(at + label.size()));
}

void kill_node_processes(const fs::path& root) {
  const std::set<pid_t> spared = self_and_ancestors();
  // All are frozen before any dies, or a watcher would see its worker go and start to recover.
  // A process may fork or exec while the list is read, so the search ends after two passes that find nobody new.
  std::map<pid_t, ProcessHandle> frozen;
  for (int quiet_passes = 0; quiet_passes < 2;) {
    const size_t known = frozen.size();
    for (const pid_t pid : all_processes()) {
      if (spared.contains(pid) || frozen.contains(pid) || !belongs_to(pid, root)) continue;
      if (is_same_file(proc_folder(pid) / "exe", "/proc/self/exe")) continue;
      const ProcessHandle& process = frozen.try_emplace(pid, pid).first->second;
      if (!belongs_to(pid, root) || !process.send(SIGSTOP)) frozen.erase(pid);  // the pid may have changed hands
    }
    quiet_passes = frozen.size() == known ? quiet_passes + 1 : 0;
  }
  for (const auto& [pid, process] : frozen) process.send(SIGKILL);
  for (const auto& [pid, process] : frozen) process.await_end();
}

}  // namespace rig
