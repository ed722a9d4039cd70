#include "agent/node/lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "knobs/accounts.h"
#include "knobs/base/error.h"

namespace nictune {
namespace {

constexpr Seconds kLockPoll{0.01};
constexpr Seconds kReaderPatience{3};
constexpr Seconds kTimeToSign{0.03};  // a new writer takes the lock first, and then says who it is

// Private, or any user could keep root from tuning.
Descriptor open_lock(const Root& root) {
  return Descriptor(open(root.run_file("lock").c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
}

bool try_lock(const Descriptor& file, int mode) { return flock(file.get(), mode | LOCK_NB) == 0; }

std::string locking_pid(const Descriptor& file) {
  struct stat status{};
  fstat(file.get(), &status);
  const std::string locks = read_trimmed("/proc/locks").value_or("");
  for (const std::string_view line : split(locks, "\n")) {
    const auto words = split(line);
    if (words.size() > 5 && words[1] == "FLOCK" && words[5].ends_with(fmt::format(":{}", status.st_ino))) {
      return std::string(words[4]);
    }
  }
  return "";
}

std::string describe_holder(const Root& root, const Descriptor& file) {
  const std::string pid = locking_pid(file);
  const std::string card = read_trimmed(root.run_file("holder")).value_or("");
  struct stat process{};
  if (!pid.empty() && !contains(card, "(pid " + pid + ")") && stat(("/proc/" + pid).c_str(), &process) == 0) {
    return fmt::format("{} (pid {}): {}", user_record(process.st_uid).name, pid,
                       read_trimmed("/proc/" + pid + "/comm").value_or(""));
  }
  return card.empty() ? "another process, such as a tool that is still running or an operator's flock" : card;
}

}  // namespace

Lock::Lock(const Root& root) : file_(open_lock(root)) {}

Lock::Lock(Lock&& other) noexcept
    : file_(std::move(other.file_)),
      name_card_(std::exchange(other.name_card_, {})),
      holder_(std::move(other.holder_)) {}

Lock::~Lock() {
  if (!name_card_.empty()) unlink(name_card_.c_str());
}

Lock Lock::for_writing(const Context& context, Seconds patience) {
  const Root& root = context.root;
  if (geteuid() != 0 && !root.is_rehearsal()) throw Error(Exit::refused, "changing NICs needs root", "sudo !!");
  Lock lock(root);
  if (!lock.file_.valid()) {
    throw Error(Exit::refused, fmt::format("cannot open {}: {}", root.run_file("lock").string(), std::strerror(errno)),
                "ls -ld " + shell_word(root.run_file("").string()));
  }
  for (const Seconds start = uptime(); !try_lock(lock.file_, LOCK_EX); std::this_thread::sleep_for(kLockPoll)) {
    const bool only_readers = try_lock(open_lock(root), LOCK_SH);
    if (uptime() - start < std::max(patience, only_readers ? context.config.tool_timeout : kTimeToSign)) continue;
    throw Error(Exit::refused, "this node is locked by " + describe_holder(root, lock.file_), "nictune recover");
  }
  lock.name_card_ = root.run_file("holder");
  const Descriptor card(open(lock.name_card_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  write_all(card.get(), fmt::format("{} (pid {}) since {}: {}", context.actor.who(), getpid(), Time::now().iso(),
                                    context.actor.command_line));
  return lock;
}

Lock Lock::for_reading(const Context& context) {
  Lock lock(context.root);
  const Seconds start = uptime();
  while (lock.file_.valid() && !try_lock(lock.file_, LOCK_SH)) {
    if (uptime() - start > kReaderPatience) {
      lock.holder_ = describe_holder(context.root, lock.file_);
      lock.file_ = Descriptor();
    }
    std::this_thread::sleep_for(kLockPoll);
  }
  return lock;
}

}  // namespace nictune
