// The devices keep their state in plain files under $RIG_ROOT, so that it outlives each run of a tool.
// These helpers open files with openat, which the library does not intercept.
#pragma once
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

// The C library's own version of an intercepted function.
#define REAL(name)                                                                         \
  ([] {                                                                                    \
    static const auto real = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name)); \
    return real;                                                                           \
  }())

namespace rig::devices {

inline std::string root() {
  const char* path = getenv("RIG_ROOT");
  return path ? path : "/nonexistent";
}

inline int fail(int error) {
  errno = error;
  return -1;
}

inline std::optional<std::string> load(const std::string& path) {
  const int file = openat(AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::array<char, 16384> buffer;
  const ssize_t size = read(file, buffer.data(), buffer.size());
  close(file);
  return std::string(buffer.data(), size > 0 ? size : 0);
}

inline std::string load_line(const std::string& path) {
  const std::string text = load(path).value_or("");
  return text.substr(0, text.find('\n'));
}

inline long load_number(const std::string& path) { return strtol(load_line(path).c_str(), nullptr, 10); }

inline void write_or_abort(const std::string& path, std::string_view bytes, int flags) {
  const int file = openat(AT_FDCWD, path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0644);
  if (file < 0 || write(file, bytes.data(), bytes.size()) < 0) {
    perror(path.c_str());
    abort();
  }
  close(file);
}

inline void append(const std::string& path, std::string_view bytes) { write_or_abort(path, bytes, O_APPEND); }

// Whole or not at all, as a device would, even if the tool is killed meanwhile.
inline void store(const std::string& path, std::string_view bytes) {
  const std::string staged = root() + "/rig/staged." + std::to_string(getpid());
  write_or_abort(staged, bytes, O_TRUNC);
  if (rename(staged.c_str(), path.c_str()) != 0) abort();
}

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
T from_bytes(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace rig::devices
