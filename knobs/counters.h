#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "knobs/inventory.h"
#include "knobs/tools.h"

namespace nictune {

// One reading of a port's counters, under their real names. A counter that is missing is not zero.
struct Counters {
  Seconds taken_at{};  // uptime
  std::map<std::string, std::uint64_t> values;
  std::optional<bool> pfc_on;
  std::string ethtool_failure;

  NICTUNE_JSON(Counters, taken_at, values, pfc_on, ethtool_failure)
};

Counters read_counters(const Tools& tools, const Port& port);
// For the end of a window: with `pfc_on`, which says whether pause counters should be there.
Counters read_closing_counters(const Tools& tools, const Port& port);

// RDMA bytes sent and received so far. Cheap enough to poll: it runs no tool.
std::optional<double> rdma_bytes(const Root& root, const Port& port);

// The lines of `ethtool -S` that say something about congestion or the link's health.
std::map<std::string, std::uint64_t> parse_ethtool_statistics(std::string_view text);

// How far a counter moved. Nothing if it was reset, which for a narrow counter is told from wrapping.
std::optional<std::uint64_t> counter_increase(const std::string& name, std::uint64_t before, std::uint64_t after);

}  // namespace nictune
