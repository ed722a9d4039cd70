// A TOML file as a flat list of keys, each of which knows its line.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "knobs/base/text.h"
#include "knobs/base/time.h"
#include "knobs/base/user_file.h"

namespace nictune {

// The conversions throw std::invalid_argument with the cause.
struct TomlItem {
  std::string section;  // in lower case; empty at the top of the file
  std::string key;      // as typed
  std::size_t line = 0;
  Strings values;  // numbers and booleans as text
  bool is_list = false;

  std::string name() const;
  std::string text() const;
  bool boolean() const;
  std::int64_t integer(std::int64_t min, std::int64_t max) const;
  double positive_number() const;
  // "85%" as 0.85.
  double share() const;
  Seconds duration(Seconds least) const;
};

using TomlReader = std::function<void(const TomlItem&)>;

// Gives each key, in the file's order, to the reader named "section.key", or else to "section.*". An unknown key, or
// std::invalid_argument from a reader, becomes an Error with the file and line, which points to `help`.
void read_toml(const UserFile& file, const std::map<std::string, TomlReader>& readers, const std::string& help);

std::string toml_string(const std::string& text);

}  // namespace nictune
