#pragma once

#include <optional>
#include <string_view>

#include "knobs/process/process.h"
#include "knobs/root.h"

namespace nictune {

// Looks in the system folders of `root` alone, never in PATH, and refuses a tool that others can write.
std::optional<Path> find_tool(const Root& root, std::string_view name);

// Runs the vendor's tools. None is ever signalled: a signal can leave a card's semaphore held until a reboot.
struct Tools {
  Root root;
  Seconds timeout{120};
  int lock = -1;  // every tool inherits it, so the node stays locked while any of them runs

  Output run(const Path& tool, Strings arguments) const;
  // A tool that is not installed gives status 127 and says so.
  Output run_named(std::string_view name, Strings arguments) const;
};

constexpr int kNotInstalled = 127;

}  // namespace nictune
