// A port's counters: files in sysfs, and the rows of netdev/IF/statistics that ethtool lists.
#pragma once
#include "tests/rig/node/node.h"

namespace rig {

// What happens at a counter's limit.
enum class Overflow { wraps, sticks };

struct CounterFile {
  std::string_view name;
  fs::path path;
  uint64_t limit;
  Overflow overflow;

  uint64_t sum(uint64_t value, uint64_t increase) const;
};

std::vector<CounterFile> counter_files(const Node& node, const Function& function);
fs::path statistics_file(const Node& node, const Function& function);

bool is_counter(std::string_view name);
// A percentage of the moment, not a running total.
bool is_gauge(std::string_view name);

void create_counters(const Node& node, const Function& function, Constants& constants);
void reset_counters(const Node& node, const Function& function, const Update& update);

}  // namespace rig
