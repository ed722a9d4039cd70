#pragma once

#include <cstddef>
#include <string>

#include "knobs/base/error.h"

namespace nictune {

// A file that the operator named.
struct UserFile {
  std::string name;
  std::string text;
  bool quotable = true;  // false if only root's privilege opened it: errors must not show what it holds

  // "NAME:LINE: CAUSE", exit 2. Line 0 means the whole file. The cause is withheld unless the file is quotable.
  Error error(std::size_t line, const std::string& cause, const std::string& next) const;
};

// False if only root's privilege lets the person behind sudo open it.
bool caller_can_read(const std::string& path);

// Refuses a file of more than `limit_mib` without reading the rest. `help` is the command that errors point to.
UserFile read_user_file(const std::string& path, std::size_t limit_mib, const std::string& help);

}  // namespace nictune
