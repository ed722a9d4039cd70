#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "agent/fabric/saved_output.h"

namespace nictune {

struct NvueCell {
  SavedPlace place;
  std::string text;

  bool operator==(const NvueCell& other) const { return text == other.text; }
};

using NvueCells = std::map<std::string, NvueCell>;

// The layout of what one `nv show` printed: a tree of values, and then titled lists.
struct NvueTable {
  SavedPlace place;
  std::vector<std::string_view> command;
  NvueCells values;             // by path, as "pfc/rx-enabled": the operational value, or else the applied one
  std::vector<NvueCells> rows;  // of the lists that nictune reads, by the column's heading in lower case

  bool has_column(const std::string& heading) const;
};

// Empty if the output has no table. Refuses a table whose columns do not line up.
std::vector<NvueTable> read_nvue_tables(const SavedOutput& output);

}  // namespace nictune
