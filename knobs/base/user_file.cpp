#include "knobs/base/user_file.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include <cstring>
#include <vector>

#include "knobs/base/files.h"
#include "knobs/base/text.h"

namespace nictune {

// Asks the kernel with the identity of the person behind sudo, less that person's supplementary groups.
bool caller_can_read(const std::string& path) {
  const auto caller = sudo_caller();
  if (!caller) return true;
  std::vector<gid_t> groups(static_cast<std::size_t>(getgroups(0, nullptr)));
  if (getgroups(static_cast<int>(groups.size()), groups.data()) < 0 || setgroups(0, nullptr) != 0) return false;
  const auto gid = static_cast<gid_t>(setfsgid(caller->gid));
  const auto uid = static_cast<uid_t>(setfsuid(caller->uid));
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  setfsuid(uid);
  setfsgid(gid);
  return setgroups(groups.size(), groups.data()) == 0 && file.valid();
}

Error UserFile::error(std::size_t line, const std::string& cause, const std::string& next) const {
  if (!quotable) {
    return {Exit::usage, name + ": not valid; the cause is withheld because you may not read this file", next};
  }
  return {Exit::usage, line == 0 ? name + ": " + cause : fmt::format("{}:{}: {}", name, line, cause), next};
}

UserFile read_user_file(const std::string& path, std::size_t limit_mib, const std::string& help) {
  const std::size_t limit = limit_mib << 20U;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  auto text = file.valid() ? read_all(file.get(), limit + 1) : std::nullopt;
  if (!text) throw Error(Exit::usage, fmt::format("cannot read {}: {}", path, std::strerror(errno)), help);
  if (text->size() > limit) {
    throw Error(Exit::usage, fmt::format("{}: larger than the limit of {} MiB", path, limit_mib), help);
  }
  return {path, std::move(*text), caller_can_read(path)};
}

}  // namespace nictune
