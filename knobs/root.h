#pragma once

#include <string>
#include <string_view>

#include "knobs/base/files.h"

namespace nictune {

// Where the machine's files are: / on a real node, or the folder given to --root.
class Root {
 public:
  // An empty `folder` is the real root.
  explicit Root(const std::string& folder = "");

  Path operator/(std::string_view relative) const { return folder_ / relative; }
  bool is_rehearsal() const { return folder_ != "/"; }

  // A file of /run/nictune, which is created if it can be. A reboot empties it.
  Path run_file(std::string_view name) const;
  std::string boot_id() const;
  std::string host_name() const;
  bool locked_down() const;
  // Those of `programs` that run now.
  Strings running_among(const Strings& programs) const;

 private:
  Path folder_;
};

}  // namespace nictune
