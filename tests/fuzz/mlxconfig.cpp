// What the vendor's tools print.
#include "knobs/counters.h"
#include "knobs/mlxconfig_output.h"
#include "tests/fuzz/fuzz.h"

void nictune::fuzz(std::string_view input) {
  for (const auto& [name, row] : parse_mlxconfig(input).rows) {
    require(contains(input, name));
    for (const auto& [layer, value] : row.values) require(value >= 0 && value <= 0xffffffff);
  }
  for (const auto& [name, value] : parse_ethtool_statistics(input)) require(contains(input, name));
}
