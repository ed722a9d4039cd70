#pragma once

#include <string_view>
#include <vector>

#include "agent/fabric/saved_output.h"

namespace nictune {

// One setting as the words after `nv set`, whichever form the configuration was saved in.
struct NvueStatement {
  SavedPlace place;
  Strings words;

  // Whether the words start with those of `pattern`, in which * stands for any word.
  bool starts_with(std::string_view pattern) const;
};

using NvueStatements = std::vector<NvueStatement>;

// All that has been read of one switch's configuration.
struct SavedConfig {
  NvueStatements statements;
  std::size_t expanded_bytes = 0;  // counted against one limit, however many documents there are
};

// Adds a configuration in YAML, JSON or commands. False if the output is none of these.
bool read_nvue_statements(const SavedOutput& output, SavedConfig& config);

}  // namespace nictune
