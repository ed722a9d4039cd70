#pragma once

#include <map>
#include <optional>
#include <string>

#include "knobs/state.h"

namespace nictune {

// What one run of mlxconfig or mstconfig printed, in any version's layout.
struct MlxconfigOutput {
  struct Row {
    std::map<Layer, Value> values;  // a cell that is no number, such as N/A or an array, is left out
    std::optional<Value> proposed;  // the New column of `set`
    bool read_only = false;

    bool operator==(const Row&) const = default;
  };

  std::map<std::string, Row> rows;
  Strings errors;   // the -E- lines
  Strings garbled;  // lines of the table that are no row, or that contradict an earlier one
  bool applied = false;
  bool wants_power_cycle = false;
};

MlxconfigOutput parse_mlxconfig(std::string_view text);

}  // namespace nictune
