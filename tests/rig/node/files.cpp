#include "tests/rig/node/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <system_error>

namespace rig {
namespace {

// Clears the way only after a first try has failed, which spares a new node thousands of system calls.
template <class Create>
int create_at(const fs::path& path, Create create) {
  const int result = create();
  if (result >= 0 || (errno != ENOENT && errno != EEXIST)) return result;
  if (errno == ENOENT) {
    make_folder(path.parent_path());
  } else if (unlink(path.c_str()) != 0) {
    fs::remove_all(path);
  }
  return create();
}

void write_and_close(int file, std::string_view bytes, const fs::path& path) {
  check(file, path);
  ssize_t written = 0;
  while (!bytes.empty() && (written = write(file, bytes.data(), bytes.size())) > 0) bytes.remove_prefix(written);
  close(file);
  check(written, path);
}

constexpr int new_file = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;

}  // namespace

void check(long result, const std::string& subject) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), subject);
}

std::optional<std::string> read_bytes(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::string bytes;
  std::array<char, 8192> buffer;
  ssize_t size = 0;
  while ((size = read(file, buffer.data(), buffer.size())) > 0) bytes.append(buffer.data(), size);
  close(file);
  if (size < 0) return std::nullopt;
  return bytes;
}

std::optional<std::string> read_line(const fs::path& path) {
  auto text = read_bytes(path);
  if (text) text->erase(text->find_last_not_of(" \n") + 1);
  return text;
}

std::string required_bytes(const fs::path& path) {
  if (auto bytes = read_bytes(path)) return *bytes;
  throw std::system_error(errno, std::generic_category(), path);
}

std::string required_line(const fs::path& path) {
  if (auto text = read_line(path)) return *text;
  throw std::system_error(errno, std::generic_category(), path);
}

void make_folder(const fs::path& path) {
  if (mkdir(path.c_str(), 0755) == 0 || errno == EEXIST) return;
  if (errno != ENOENT) check(-1, path);
  make_folder(path.parent_path());
  if (mkdir(path.c_str(), 0755) != 0 && errno != EEXIST) check(-1, path);
}

void put_bytes(const fs::path& path, std::string_view bytes, mode_t mode) {
  write_and_close(create_at(path, [&] { return open(path.c_str(), new_file, mode); }), bytes, path);
}

void put_line(const fs::path& path, std::string_view text) { put_bytes(path, std::string(text) + '\n'); }

void put_link(const fs::path& path, const fs::path& target) {
  // By way of the target's parent, so that the link's text ends in the target's name, as in sysfs.
  const fs::path relative = target.parent_path().lexically_relative(path.parent_path()) / target.filename();
  check(create_at(path, [&] { return symlink(relative.c_str(), path.c_str()); }), path);
}

void put_unopenable(const fs::path& path) {
  check(create_at(path, [&] { return mknod(path.c_str(), S_IFSOCK | 0600, 0); }), path);
}

void Constants::bytes(const fs::path& path, std::string_view content, mode_t mode) {
  if (sharing_ == Sharing::none) return put_bytes(path, content, mode);
  const auto original = originals_.find(content);
  if (original != originals_.end() &&
      create_at(path, [&] { return link(original->second.c_str(), path.c_str()); }) == 0) {
    return;
  }
  put_bytes(path, content, mode & ~S_IWUSR);  // the first of its kind, or the original has all the links it can take
  originals_.insert_or_assign(std::string(content), path);
}

Update::Update(const fs::path& root) : folder_(open((root / "rig").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  check(folder_, root);
  flock(folder_, LOCK_EX);
  unlinkat(folder_, "staged", 0);  // left by a writer that was killed
}

Update::~Update() { close(folder_); }

void Update::replace(const fs::path& path, std::string_view bytes) const {
  write_and_close(openat(folder_, "staged", new_file, 0644), bytes, path);
  // An exchange, because ext4 starts a disk write for every rename over a file.
  int result = renameat2(folder_, "staged", AT_FDCWD, path.c_str(), RENAME_EXCHANGE);
  if (result != 0 && errno == EINVAL) result = renameat(folder_, "staged", AT_FDCWD, path.c_str());
  if (result != 0 && errno != ENOENT) check(result, path);
  unlinkat(folder_, "staged", 0);
}

}  // namespace rig
