#include "tests/rig/node/tools.h"

#include <elf.h>
#include <fmt/format.h>

#include <cstring>
#include <fstream>

namespace rig {
namespace {

// The loader only warns when a preload fails, so a probe comes first: the real tool never runs bare. The library goes
// by descriptor because LD_PRELOAD cannot hold a path with a space, and the shell finds the root without a fork.
constexpr std::string_view wrapper_script = R"sh(#!/bin/sh
self=$0
[ ! -L "$self" ] || self=$(/usr/bin/readlink -f "$self") || exit 126
CDPATH='' cd -P "${{self%/*}}/../.." && root=$PWD && command exec 9<"$root/rig/devices.so" || exit 126
cd "$OLDPWD" 2>/dev/null || cd /
umask 022
printf '%s\n' "{name} $*" >>"$root/rig/calls.log"
export RIG_ROOT="$root" RIG_CALLER="$PPID" LD_PRELOAD=/proc/self/fd/9
RIG_PROBE=1 /bin/false || exit 126
exec {program} "$@"
)sh";

std::string shell_quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

fs::path system_tool(const std::string& name) {
  for (const fs::path folder : {"/usr/sbin", "/usr/bin", "/sbin", "/bin"}) {
    if (fs::exists(folder / name)) return folder / name;
  }
  return "/usr/sbin/" + name;  // the wrapper then fails as a missing tool does
}

// The probe shows that the library loads, but not that the loader will offer it to this program.
bool ignores_preloads(const fs::path& program) {
  std::ifstream file(program, std::ios::binary);
  if (!file) return false;
  if ((fs::status(program).permissions() & (fs::perms::set_uid | fs::perms::set_gid)) != fs::perms::none) return true;
  Elf64_Ehdr header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return false;  // a script
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return true;
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (Elf64_Phdr segment{}; header.e_phnum-- > 0 && file.read(reinterpret_cast<char*>(&segment), sizeof segment);) {
    if (segment.p_type == PT_INTERP) return false;
  }
  return true;
}

}  // namespace

Tools::Tools(const std::string& name, const fs::path& mstconfig) : programs_{{name, fs::absolute(mstconfig)}} {
  if (!fs::exists(mstconfig)) {
    throw std::runtime_error(mstconfig.string() + " is missing; install mstflint, or give --mstconfig");
  }
  for (const char* tool : {"ethtool", "dcb", "rdma"}) programs_[tool] = system_tool(tool);
  for (const auto& [tool, program] : programs_) {
    if (ignores_preloads(program)) {
      throw std::runtime_error(program.string() + " is static, set-id or 32-bit, so it would reach real devices");
    }
  }
}

void Tools::install(const fs::path& root, Constants& constants) const {
  constants.bytes(root / "rig/devices.so", devices_image());
  put_bytes(root / "rig/calls.log", "");
  make_folder(root / "tmp/mstflint_lockfiles");
  for (const auto& [name, program] : programs_) {
    // Not shared: tests put a script of their own in a tool's place.
    put_bytes(root / "usr/bin" / name,
              fmt::format(wrapper_script, fmt::arg("name", name), fmt::arg("program", shell_quoted(program))), 0755);
  }
}

}  // namespace rig
