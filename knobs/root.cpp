#include "knobs/root.h"

#include <sys/utsname.h>

#include "knobs/base/error.h"
#include "knobs/base/ranges.h"

namespace nictune {

Root::Root(const std::string& folder) : folder_("/") {
  if (folder.empty()) return;
  std::error_code error;
  if (!std::filesystem::is_directory(folder, error)) {
    throw Error(Exit::usage, fmt::format("--root {} is not a folder", folder), "nictune-rig new " + shell_word(folder));
  }
  require_trusted(folder, "--root");
  folder_ = std::filesystem::canonical(folder);
}

Path Root::run_file(std::string_view name) const {
  const Path folder = folder_ / "run/nictune";
  require_trusted(folder, "the folder");
  std::error_code reported_on_use;
  std::filesystem::create_directories(folder, reported_on_use);
  return folder / name;
}

std::string Root::boot_id() const { return read_trimmed(*this / "proc/sys/kernel/random/boot_id").value_or(""); }

std::string Root::host_name() const {
  utsname system{};
  uname(&system);
  return read_trimmed(*this / "proc/sys/kernel/hostname").value_or(system.nodename);
}

Strings Root::running_among(const Strings& programs) const {
  Strings found;
  for (const std::string& pid : list_folder(*this / "proc")) {
    const std::string name = parse_number<int>(pid) ? read_trimmed(*this / "proc" / pid / "comm").value_or("") : "";
    if (includes(programs, name) && !includes(found, name)) found.push_back(name);
  }
  return found;
}

bool Root::locked_down() const {
  return !contains(read_trimmed(*this / "sys/kernel/security/lockdown").value_or("[none]"), "[none]");
}

}  // namespace nictune
