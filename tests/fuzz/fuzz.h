#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "knobs/base/error.h"

namespace nictune {

// Each target defines this. It may throw a usage error; any other exception is a finding.
void fuzz(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace nictune

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    nictune::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const nictune::Error& error) {
    nictune::require(error.exit() == nictune::Exit::usage && !error.next().empty());
  }
  return 0;
}
