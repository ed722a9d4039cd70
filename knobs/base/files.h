#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "knobs/base/text.h"

namespace nictune {

using Path = std::filesystem::path;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  bool valid() const { return number_ >= 0; }

 private:
  int number_;
};

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};
Pipe make_pipe();

// A file with no name, in memory: writing to it can neither block nor raise SIGPIPE.
Descriptor memory_file(std::string_view contents = "");

// Trimmed. It leaves the offset alone, which a process that still writes to the file shares.
std::string contents_of(const Descriptor& file);

// These four leave the cause of a failure in errno.
std::optional<std::string> read_all(int descriptor, std::size_t limit = SIZE_MAX);
bool write_all(int descriptor, std::string_view bytes);
std::optional<std::string> read_trimmed(const Path& path);
bool write_existing(const Path& path, std::string_view text);

template <class Number>
std::optional<Number> read_number(const Path& path) {
  const auto text = read_trimmed(path);
  return text ? parse_number<Number>(*text) : std::nullopt;
}

// For reading many small files of one folder: the kernel walks sysfs's links to it once.
class Folder {
 public:
  explicit Folder(const Path& path);
  // As read_trimmed.
  std::optional<std::string> read(const std::string& relative) const;

 private:
  Descriptor descriptor_;
  int failure_;
};

// Readers see the old file or the new one, never a part. Throws std::system_error.
void replace_file(const Path& path, std::string_view text);

// In natural order; empty if the folder cannot be listed.
Strings list_folder(const Path& folder);

bool path_exists(const Path& path);

// When running as root, refuses a path that another user could change or redirect.
void require_trusted(const Path& path, std::string_view what);

struct Account {
  uid_t uid;
  gid_t gid;
};
// The unprivileged person who became root through sudo, if any.
std::optional<Account> sudo_caller();

// Empty if the variable is not set.
std::string environment_variable(const char* name);

}  // namespace nictune
