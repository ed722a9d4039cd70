#include "tests/rig/strike/calls.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace rig {
namespace {

constexpr size_t attribute_limit = 4096;

enum class CallKind { other, plain_write, vector_write, file_change, launch };

CallKind kind_of(const SystemCall& call) {
  switch (call.number) {
    case SYS_write:
    case SYS_pwrite64:
      return CallKind::plain_write;
    case SYS_writev:
    case SYS_pwritev:
    case SYS_pwritev2:
      return CallKind::vector_write;
#ifdef __x86_64__
    case SYS_rename:
    case SYS_unlink:
#endif
    case SYS_renameat:
    case SYS_renameat2:
    case SYS_unlinkat:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_ftruncate:
      return CallKind::file_change;
#ifdef __x86_64__
    case SYS_fork:
    case SYS_vfork:
#endif
    case SYS_clone:
    case SYS_clone3:
      return CallKind::launch;
    default:
      return CallKind::other;
  }
}

bool is_write(const SystemCall& call) {
  return kind_of(call) == CallKind::plain_write || kind_of(call) == CallKind::vector_write;
}

template <class T>
T read_value(const Tracee& tracee, uint64_t address) {
  T value{};
  tracee.memory(address, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

bool starts_thread(const Tracee& tracee, const SystemCall& call) {
  if (call.number == SYS_clone) return call.arguments[0] & CLONE_THREAD;
  return call.number == SYS_clone3 && read_value<uint64_t>(tracee, call.arguments[0]) & CLONE_THREAD;
}

// An iovec in the tracee's memory.
struct Span {
  uint64_t address;
  uint64_t size;
};

std::vector<Span> written_spans(const Tracee& tracee, const SystemCall& call) {
  if (kind_of(call) == CallKind::plain_write) return {{call.arguments[1], call.arguments[2]}};
  std::vector<Span> spans(std::min<uint64_t>(call.arguments[2], sysconf(_SC_IOV_MAX)));
  for (size_t i = 0; i < spans.size(); ++i) spans[i] = read_value<Span>(tracee, call.arguments[1] + i * sizeof(Span));
  return spans;
}

std::optional<int> error_number(const std::string& name) {
  constexpr int highest = 133;
  for (int error = 1; error <= highest; ++error) {
    const char* known = strerrorname_np(error);
    if (name == std::to_string(error) || (known && name == known)) return error;
  }
  return std::nullopt;
}

bool is_attribute(const std::string& path) {
  const auto has = [&](const char* part) { return path.find(part) != std::string::npos; };
  return has("/sys/") && (has("/cc_params/") || has("/ecn/roce_") || path.ends_with("/mtu"));
}

void ignore_truncation(const Tracee& tracee, const SystemCall& call, uint64_t folder, size_t path_index) {
  const uint64_t flags = call.arguments[path_index + 1];
  if (flags & O_TRUNC && is_attribute(fs::path(tracee.path_of(folder)) / tracee.text(call.arguments[path_index]))) {
    tracee.set_argument(path_index + 1, flags & ~uint64_t{O_TRUNC});
  }
}

long store_attribute(const std::string& path, const std::string& value) {
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0) return -errno;
  const ssize_t size = write(file, value.data(), value.size());
  const long result = size >= 0 && ftruncate(file, size) == 0 ? size : -errno;
  close(file);
  return result;
}

}  // namespace

bool is_step(const Tracee& tracee, const SystemCall& call) {
  // An event loop's wake-ups change nothing, and their number varies from run to run.
  if (is_write(call)) return !tracee.path_of(call.arguments[0]).starts_with("anon_inode:");
  return kind_of(call) != CallKind::other && !starts_thread(tracee, call);
}

WriteFaults::WriteFaults(const std::vector<std::string>& failing, const std::vector<std::string>& dropped) {
  for (const std::string& rule : failing) {
    // PCI addresses have colons too, but none is followed by a capital E or by a bare number without a leading zero.
    const size_t colon = rule.rfind(':');
    const std::string suffix = colon == std::string::npos ? "" : rule.substr(colon + 1);
    const std::optional<int> error = error_number(suffix);
    if (!error && suffix.starts_with('E')) throw std::invalid_argument("unknown error name " + suffix);
    rules_.push_back(error ? Rule{rule.substr(0, colon), *error} : Rule{rule, ENOSPC});
  }
  for (const std::string& rule : dropped) rules_.push_back({rule, 0});
}

std::optional<long> WriteFaults::result_for(const Tracee& tracee, const SystemCall& call) const {
  if (rules_.empty() || !is_write(call)) return std::nullopt;
  const std::string path = tracee.path_of(call.arguments[0]);
  for (const Rule& rule : rules_) {
    if (path.find(rule.path_part) == std::string::npos) continue;
    if (rule.error) return -rule.error;
    uint64_t size = 0;
    for (const Span& span : written_spans(tracee, call)) size += span.size;
    return static_cast<long>(size);
  }
  return std::nullopt;
}

std::optional<long> play_driver(const Tracee& tracee, const SystemCall& call) {
  if (call.number == SYS_openat) ignore_truncation(tracee, call, call.arguments[0], 1);
#ifdef __x86_64__
  if (call.number == SYS_open) ignore_truncation(tracee, call, AT_FDCWD, 0);
#endif
  if (!is_write(call) && call.number != SYS_ftruncate) return std::nullopt;
  const std::string path = tracee.path_of(call.arguments[0]);
  if (!is_attribute(path)) return std::nullopt;
  if (call.number == SYS_ftruncate) return 0;
  std::string value;
  for (const Span& span : written_spans(tracee, call)) {
    value += tracee.memory(span.address, std::min<size_t>(span.size, attribute_limit));
  }
  // Nothing to read means that the writer has just been killed.
  return value.empty() ? 0 : store_attribute(path, value);
}

}  // namespace rig
