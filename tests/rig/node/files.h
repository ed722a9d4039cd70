// File access for a node. Whatever the umask, only the owner can write what is made here.
#pragma once
#include <sys/types.h>

#include <charconv>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace rig {

namespace fs = std::filesystem;

// Throws std::system_error with errno if a system call's `result` is negative.
void check(long result, const std::string& subject);

template <class Number>
Number parse(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw std::invalid_argument("'" + std::string(text) + "' is not a number");
  }
  return value;
}

std::optional<std::string> read_bytes(const fs::path& path);
std::optional<std::string> read_line(const fs::path& path);  // without the white space at its end
std::string required_bytes(const fs::path& path);
std::string required_line(const fs::path& path);

void make_folder(const fs::path& path);

// These make missing folders, and take the place of whatever is there: they never write through a shared inode.
void put_bytes(const fs::path& path, std::string_view bytes, mode_t mode = 0644);
void put_line(const fs::path& path, std::string_view text);
void put_link(const fs::path& path, const fs::path& target);  // relative, so that a node can move
void put_unopenable(const fs::path& path);                    // listed, but not even root can open it

// Places files that nothing writes in place. Shared ones with the same content are hard links, and read-only.
class Constants {
 public:
  enum class Sharing { none, hard_links };
  explicit Constants(Sharing sharing = Sharing::none) : sharing_(sharing) {}

  void bytes(const fs::path& path, std::string_view content, mode_t mode = 0644);
  void line(const fs::path& path, std::string_view text) { bytes(path, std::string(text) + '\n'); }

 private:
  Sharing sharing_;
  std::map<std::string, fs::path, std::less<>> originals_;
};

// Holds a node against the rig's other processes while it changes files that the product may be reading.
class Update {
 public:
  explicit Update(const fs::path& root);
  ~Update();
  Update(const Update&) = delete;
  Update& operator=(const Update&) = delete;

  // A reader sees the old content or the new. A file that has gone stays gone.
  void replace(const fs::path& path, std::string_view bytes) const;

 private:
  int folder_;
};

}  // namespace rig
