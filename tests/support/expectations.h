// What every end-to-end test includes.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/virtual_node.h"

namespace nictune::testing {

using ::testing::HasSubstr;
using ::testing::Not;

// The exit code, and words that it said. From exit 2 on, it must also end with the next command to type.
inline auto Exits(int code, const Strings& phrases = {}) {
  return ::testing::Truly([=](const Ran& ran) {
    const auto lines = split(ran.err, "\n");
    const bool offers_next =
        code < 2 || code > 5 || contains(ran.out, "\"next\"") || (!lines.empty() && lines.back().starts_with("Next: "));
    return ran.exit == code && offers_next &&
           std::ranges::all_of(phrases, [&](const std::string& phrase) { return contains(ran.said(), phrase); });
  });
}

}  // namespace nictune::testing
