#include "knobs/base/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "knobs/base/error.h"

namespace nictune {
namespace {

[[noreturn]] void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

std::optional<std::string> read_trimmed_at(int folder, const char* name) {
  const Descriptor file(openat(folder, name, O_RDONLY | O_CLOEXEC));
  const auto text = file.valid() ? read_all(file.get()) : std::nullopt;
  return text ? std::optional<std::string>(trim(*text)) : std::nullopt;
}

// The first step of `path` that a user other than root controls. Links are followed, and their targets checked too.
std::optional<Path> untrusted_step(const Path& path, bool is_parent, int links_left) {
  Path walked;
  for (auto step = path.begin(); step != path.end(); ++step) {
    walked /= *step;
    const bool leads_on = is_parent || (std::next(step) != path.end() && !std::next(step)->empty());
    struct stat status{};
    if (lstat(walked.c_str(), &status) != 0) break;
    if (status.st_uid != 0 || links_left == 0) return walked;
    if (S_ISLNK(status.st_mode)) {
      const Path target = walked.parent_path() / std::filesystem::read_symlink(walked);
      if (auto found = untrusted_step(target, leads_on, links_left - 1)) return found;
    } else if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0 && !(leads_on && (status.st_mode & S_ISVTX) != 0)) {
      return walked;
    }
  }
  return std::nullopt;
}

}  // namespace

Descriptor::~Descriptor() {
  const int cause = errno;
  if (valid()) close(number_);
  errno = cause;
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot create a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor memory_file(std::string_view contents) {
  Descriptor file(memfd_create("nictune", MFD_CLOEXEC));
  if (!file.valid() || !write_all(file.get(), contents)) throw_errno("cannot create a file in memory");
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

std::string contents_of(const Descriptor& file) {
  struct stat status{};
  fstat(file.get(), &status);
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(0, pread(file.get(), bytes.data(), bytes.size(), 0))));
  return std::string(trim(bytes));
}

std::optional<std::string> read_all(int descriptor, std::size_t limit) {
  std::string bytes;
  std::array<char, 16384> block;
  while (bytes.size() < limit) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, block.data(), block.size()));
    if (size < 0) return std::nullopt;
    if (size == 0) break;
    bytes.append(block.data(), static_cast<std::size_t>(size));
  }
  return bytes;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (size < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(size));
  }
  return true;
}

std::optional<std::string> read_trimmed(const Path& path) { return read_trimmed_at(AT_FDCWD, path.c_str()); }

Folder::Folder(const Path& path) : descriptor_(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)), failure_(errno) {}

std::optional<std::string> Folder::read(const std::string& relative) const {
  if (descriptor_.valid()) return read_trimmed_at(descriptor_.get(), relative.c_str());
  errno = failure_;
  return std::nullopt;
}

bool write_existing(const Path& path, std::string_view text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  return file.valid() && write_all(file.get(), text);
}

void replace_file(const Path& path, std::string_view text) {
  std::string staged = path.string() + ".XXXXXX";
  const Descriptor file(mkostemp(staged.data(), O_CLOEXEC));
  if (file.valid() && fchmod(file.get(), 0644) == 0 && write_all(file.get(), text) &&
      rename(staged.c_str(), path.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  if (file.valid()) unlink(staged.c_str());
  throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
}

Strings list_folder(const Path& folder) {
  Strings names;
  std::error_code error;
  for (std::filesystem::directory_iterator item(folder, error), end; item != end; item.increment(error)) {
    names.push_back(item->path().filename());
  }
  std::ranges::sort(names, natural_less);
  return names;
}

bool path_exists(const Path& path) { return access(path.c_str(), F_OK) == 0; }

void require_trusted(const Path& path, std::string_view what) {
  if (geteuid() != 0) return;
  if (const auto step = untrusted_step(std::filesystem::absolute(path), false, 16)) {
    throw Error(Exit::refused,
                fmt::format("refusing {} {}: a user other than root can write {}", what, path.string(), step->string()),
                fmt::format("chown -h root {0} && chmod go-w {0}", shell_word(step->string())));
  }
}

std::optional<Account> sudo_caller() {
  const auto uid = parse_number<uid_t>(environment_variable("SUDO_UID"));
  if (geteuid() != 0 || !uid || *uid == 0) return std::nullopt;
  return Account{*uid, parse_number<gid_t>(environment_variable("SUDO_GID")).value_or(*uid)};
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace nictune
