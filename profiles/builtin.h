#pragma once

#include <map>
#include <string>

namespace nictune {

// The TOML of each built-in profile, by name.
const std::map<std::string, std::string>& builtin_profiles();

}  // namespace nictune
