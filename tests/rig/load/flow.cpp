#include "tests/rig/load/flow.h"

#include <algorithm>
#include <thread>

#include "tests/rig/node/qos.h"

namespace rig {
namespace {

// Passes the value of each "name value" line through `change`.
template <class Change>
std::string change_rows(std::string_view table, Change change) {
  std::string changed;
  for (size_t space = 0; (space = table.find(' ')) != std::string_view::npos;) {
    const size_t end = std::min(table.find('\n', space), table.size());
    const uint64_t value = change(table.substr(0, space), parse<uint64_t>(table.substr(space + 1, end - space - 1)));
    changed.append(table.substr(0, space + 1)).append(std::to_string(value)).push_back('\n');
    table.remove_prefix(std::min(end + 1, table.size()));
  }
  return changed;
}

}  // namespace

Flow::Flow(const std::vector<Node>& nodes, const Buses& only, const Load& load) {
  for (const Node& node : nodes) {
    std::vector<Port> ports;
    for (const Function& function : node.working_functions(only)) {
      Port port{load.rates_for(pfc_mask(node, function)), counter_files(node, function),
                statistics_file(node, function)};
      std::erase_if(port.files, [&](const CounterFile& file) { return !port.rates.contains(file.name); });
      ports.push_back(std::move(port));
    }
    ports_by_root_[node.root()] = std::move(ports);
  }
}

void Flow::advance_to(Seconds elapsed) { advance(elapsed, Gauges::raised); }

void Flow::run(Seconds duration, Seconds end) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const Seconds first = reached_;
  for (Seconds work{0}; !ports_by_root_.empty();) {
    // Resting for as long as the work took keeps a large fleet's traffic to half a core.
    std::this_thread::sleep_for(std::min<Seconds>(std::max(tick - work, work), duration - (Clock::now() - start)));
    const Clock::time_point now = Clock::now();
    if (now - start >= duration) break;
    advance_to(first + (end - first) * ((now - start) / duration));
    work = Clock::now() - now;
  }
  advance(end, Gauges::lowered);
}

void Flow::advance(Seconds elapsed, Gauges gauges) {
  std::erase_if(ports_by_root_, [&](const auto& entry) {
    try {
      const Update update(entry.first);
      for (const Port& port : entry.second) advance_port(port, update, elapsed, gauges);
      return false;
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::no_such_file_or_directory) throw;
      return true;
    }
  });
  reached_ = elapsed;
}

void Flow::advance_port(const Port& port, const Update& update, Seconds elapsed, Gauges gauges) const {
  // A difference of totals, so that a slow rate is not rounded away at each step.
  const auto increase = [&](double rate) {
    return static_cast<uint64_t>(rate * elapsed.count()) - static_cast<uint64_t>(rate * reached_.count());
  };
  for (const CounterFile& file : port.files) {
    const uint64_t step = increase(port.rates.find(file.name)->second);
    const auto value = step > 0 ? read_line(file.path) : std::nullopt;
    if (!value || value->empty()) continue;
    update.replace(file.path, std::to_string(file.sum(parse<uint64_t>(*value), step)) + '\n');
  }
  const auto table = read_bytes(port.statistics);
  if (!table) return;
  const std::string changed = change_rows(*table, [&](std::string_view name, uint64_t value) -> uint64_t {
    const auto rate = port.rates.find(name);
    if (rate == port.rates.end()) return value;
    if (is_gauge(name)) return gauges == Gauges::raised ? static_cast<uint64_t>(rate->second) : 0;
    return value + increase(rate->second);
  });
  if (changed != *table) update.replace(port.statistics, changed);
}

}  // namespace rig
