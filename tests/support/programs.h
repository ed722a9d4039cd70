// Running the built programs as an operator would.
#pragma once

#include <chrono>
#include <functional>
#include <ostream>

#include "knobs/base/json.h"
#include "knobs/process/process.h"

namespace nictune::testing {

struct Ran {
  int exit = 0;
  std::string out;
  std::string err;

  // Throws unless stdout is one JSON document.
  Json json() const;
  // Both streams with each run of blanks as one space, so that wrapping does not matter.
  std::string said() const;
};
std::ostream& operator<<(std::ostream& stream, const Ran& ran);

struct Surroundings {
  Strings environment;  // added to a plain one
  std::string input;
  std::optional<Account> account;
};

// The first word is looked up in PATH, which starts with the built programs.
Ran run(const Strings& command, const Surroundings& surroundings = {});

// A command that goes on while the test does. It leads its own process group.
class Background {
 public:
  explicit Background(const Strings& command, const Surroundings& surroundings = {});
  ~Background();

  void signal(int number) const { process_.signal_group(number); }
  Ran wait();

 private:
  Descriptor input_;
  Descriptor out_ = memory_file();
  Descriptor err_ = memory_file();
  Process process_;
};

// NICTUNE_PROGRAM, if that is set, else the one that was built with the tests.
std::string nictune_program();
Path source_file(const std::string& relative);

// Polls until `holds` does; false after `limit`.
bool eventually(const std::function<bool()>& holds, Seconds limit = Seconds(30));

Strings operator+(Strings left, const Strings& right);

// Creates the folders on the way, and replaces a hard link rather than write through it.
Path write_file(Path file, std::string_view text);

// Removed at the end, together with whatever the test has left running in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const Path& path() const { return path_; }
  Path write(const Path& relative, std::string_view text) const { return write_file(path_ / relative, text); }

 private:
  Path path_;
};

// What ASan and UBSan have said since the last call, in any process that these functions started.
std::string take_sanitizer_reports();

}  // namespace nictune::testing
