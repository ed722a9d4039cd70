#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "knobs/base/text.h"
#include "knobs/base/user_file.h"

namespace nictune {

// Where something was read, for errors.
struct SavedPlace {
  const UserFile* file = nullptr;
  std::size_t line = 0;

  [[noreturn]] void refuse(const std::string& cause) const;
  [[noreturn]] void refuse_value(std::string_view value, std::string_view expected) const;

  // These refuse a word that is something else.
  int number(std::string_view word, int most) const;
  std::vector<int> numbers(std::string_view list, int most) const;  // "0,3-5"
  bool is_on(std::string_view word) const;                          // on, enable, enabled, yes, or their opposites
};

// What one command printed. It points into its file.
struct SavedOutput {
  SavedPlace start;
  std::vector<std::string_view> command;  // from "nv" on, if the prompt was saved too
  std::vector<std::string_view> lines;

  SavedPlace place_of(std::size_t index) const { return {start.file, start.line + index}; }
};

// Cuts a file at its shell prompts, and takes off the label that a parallel shell puts on every line.
std::vector<SavedOutput> split_at_prompts(const UserFile& file);

}  // namespace nictune
