// Intercepts the tools' file access: paths that could reach a real device move under the node's root, and a PCI
// function's configuration space becomes a Gateway.
#include <dirent.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdarg>
#include <map>

#include "tests/rig/devices/gateway.h"
#include "tests/rig/devices/state.h"

namespace rig::devices {
namespace {

std::string reroot(const std::string& path) {
  for (const char* prefix : {"/sys/", "/proc/bus/", "/dev/mem", "/dev/mst", "/dev/fwctl", "/dev/vfio", "/dev/0000",
                             "/tmp/mstflint_lockfiles"}) {
    if (path.starts_with(prefix)) return root() + path;
  }
  if (path.starts_with("/proc/") && path.ends_with("/comm")) return root() + path;  // rdma names a QP's owner
  if (path.ends_with("/mlxconfig_host.db")) {
    std::string edited = root() + "/rig/parameters.db";
    if (faccessat(AT_FDCWD, edited.c_str(), F_OK, 0) == 0) return edited;
  }
  return path;
}

std::map<int, Gateway>& gateways() {
  static std::map<int, Gateway> by_descriptor;
  return by_descriptor;
}

// Lockdown lets a program open configuration space and read it, but not write it. The signed access module is played
// by allowing the writes.
bool locked_down() {
  static const bool locked = !load(root() + "/sys/kernel/security/lockdown").value_or("[none]").starts_with("[none]") &&
                             !load(root() + "/sys/module/mstflint_access");
  return locked;
}

int open_in_node(const std::string& path, int flags, mode_t mode) {
  const int file = openat(AT_FDCWD, reroot(path).c_str(), flags, mode);
  gateways().erase(file);
  constexpr std::string_view prefix = "/sys/bus/pci/devices/", suffix = "/config";
  if (file < 0 || !path.starts_with(prefix) || !path.ends_with(suffix)) return file;
  const std::string address = path.substr(prefix.size(), path.size() - prefix.size() - suffix.size());
  gateways().try_emplace(file, root() + "/rig/functions/" + address);
  return file;
}

// A wrapper runs /bin/false with this variable to learn whether the library loads.
[[gnu::constructor]] void answer_probe() {
  if (getenv("RIG_PROBE")) _exit(0);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int open64(const char* path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  return open_in_node(path, flags, mode & ~(S_IWGRP | S_IWOTH));
}
int open(const char* path, int flags, ...) __attribute__((alias("open64")));

// What a tool built with _FORTIFY_SOURCE may call in their place.
int fortified_open64(const char* path, int flags) asm("__open64_2");
int fortified_open64(const char* path, int flags) { return open_in_node(path, flags, 0); }
int fortified_open(const char* path, int flags) asm("__open_2");
int fortified_open(const char* path, int flags) { return open_in_node(path, flags, 0); }

ssize_t pread64(int file, void* buffer, size_t size, off64_t offset) {
  const auto device = gateways().find(file);
  if (device == gateways().end()) return REAL(pread64)(file, buffer, size, offset);
  const uint32_t word = device->second.read(offset);
  memcpy(buffer, &word, std::min(size, sizeof word));
  return static_cast<ssize_t>(size);
}

ssize_t pwrite64(int file, const void* buffer, size_t size, off64_t offset) {
  const auto device = gateways().find(file);
  if (device == gateways().end()) return REAL(pwrite64)(file, buffer, size, offset);
  if (locked_down()) return fail(EPERM);
  device->second.write(offset, from_bytes<uint32_t>({static_cast<const char*>(buffer), size}));
  return static_cast<ssize_t>(size);
}

FILE* fopen(const char* path, const char* mode) { return REAL(fopen)(reroot(path).c_str(), mode); }
FILE* fopen64(const char* path, const char* mode) { return REAL(fopen64)(reroot(path).c_str(), mode); }
DIR* opendir(const char* path) { return REAL(opendir)(reroot(path).c_str()); }
int mkdir(const char* path, mode_t mode) noexcept { return REAL(mkdir)(reroot(path).c_str(), mode); }
int access(const char* path, int mode) noexcept { return REAL(access)(reroot(path).c_str(), mode); }
ssize_t readlink(const char* path, char* target, size_t size) noexcept {
  return REAL(readlink)(reroot(path).c_str(), target, size);
}

// A virtual card needs no privilege.
uid_t geteuid() noexcept { return 0; }

// The tool's lock guards the window's registers, which each process has to itself here.
int flock(int, int) noexcept { return 0; }

}  // extern "C"
#pragma GCC visibility pop

}  // namespace rig::devices
