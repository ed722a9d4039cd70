// The wrappers in a node's usr/bin, which run the real tools over the preloaded devices.
#pragma once
#include "tests/rig/node/files.h"

namespace rig {

// The bytes of the preloaded library.
std::string_view devices_image();

class Tools {
 public:
  // `mstconfig` is installed under `name`. Throws if the library could not be loaded into one of the tools.
  Tools(const std::string& name, const fs::path& mstconfig);

  void install(const fs::path& root, Constants& constants) const;

 private:
  std::map<std::string, fs::path> programs_;
};

}  // namespace rig
