#include "agent/fabric/nvue_shown.h"

#include <algorithm>
#include <cmath>

#include "agent/fabric/nvue_qos.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// A port's status shows what the chip holds: the threshold rounded up to 64 buffer cells, of at most 192 bytes each.
constexpr std::int64_t kChipThresholdStep = std::int64_t{64} * 192;

NvueCell cell_of(const NvueCells& row, const std::string& heading) {
  if (auto cell = lookup(row, heading)) return *cell;
  row.begin()->second.place.refuse(fmt::format("the table has no column '{}'", heading));
}

int queue_in(const NvueCell& cell) { return cell.place.number(cell.text, kSwitchQueues - 1); }
bool is_on_in(const NvueCell& cell) { return cell.place.is_on(cell.text); }
int percent_in(const NvueCell& cell) { return cell.place.number(cell.text, 100); }

std::vector<int> queues_in(const NvueCell& cell) {
  if (cell.text == "-" || cell.text == "none") return {};
  return cell.place.numbers(cell.text, kSwitchQueues - 1);
}

std::uint64_t count_in(const NvueCell& cell) {
  const auto count = parse_number<std::uint64_t>(cell.text);
  if (!count) cell.place.refuse_value(cell.text, "a count");
  return *count;
}

// "40000 B", or "146.48 KB", which is rounded to its last digit.
EcnThreshold threshold_in(const NvueCell& cell, std::int64_t chip_step) {
  const std::map<std::string, double> units = {{"b", 1}, {"bytes", 1}, {"kb", 0x1p10}, {"mb", 0x1p20}, {"gb", 0x1p30}};
  const auto words = split(cell.text);
  const auto number = parse_number<double>(words.empty() || words.size() > 2 ? "" : words[0]);
  const auto unit = lookup(units, words.size() == 2 ? lower(words[1]) : "b");
  if (!number || !unit || *number < 0 || *number * *unit > 0x1p40 || (*unit == 1 && contains(cell.text, "."))) {
    cell.place.refuse_value(cell.text, "a size such as 146.48 KB");
  }
  const double rounding = *unit == 1 ? 0 : 0.005;
  return {std::llround((*number - rounding) * *unit) - chip_step, std::llround((*number + rounding) * *unit),
          cell.text};
}

void learn_mode(const NvueTable& table, SwitchPort& port) {
  if (const auto mode = lookup(table.values, "mode")) port.mode = roce_mode_named(mode->text, mode->place);
  for (const auto* key : {"enable", "state"}) {
    if (const auto on = lookup(table.values, key); on && !is_on_in(*on)) port.mode = RoceMode::off;
  }
}

void learn_marking(const NvueTable& table, std::int64_t chip_step, EcnProfile& ecn) {
  const auto value = [&](const std::string& key) { return lookup(table.values, "congestion-control/" + key); };
  const auto classes = value("enabled-tc");
  if (!classes) return;
  for (auto& marking : ecn.of_class) marking.on = false;
  for (const int queue : queues_in(*classes)) {
    ClassMarking& marking = ecn.of_class[queue];
    const auto mode = value("congestion-mode");
    marking.on = mode ? std::optional(contains(lower(mode->text), "ecn")) : std::nullopt;
    if (const auto min = value("min-threshold")) marking.min = threshold_in(*min, chip_step);
    if (const auto max = value("max-threshold")) marking.max = threshold_in(*max, chip_step);
    if (const auto probability = value("probability")) marking.probability = percent_in(*probability);
  }
}

void learn_pfc(const NvueTable& table, PfcProfile& pfc) {
  if (const auto priorities = lookup(table.values, "pfc/pfc-priority")) {
    pfc.on_priority.fill(false);
    for (const int priority : queues_in(*priorities)) pfc.on_priority[priority] = true;
  }
  if (const auto tx = lookup(table.values, "pfc/tx-enabled")) pfc.sends = is_on_in(*tx);
  if (const auto rx = lookup(table.values, "pfc/rx-enabled")) pfc.obeys = is_on_in(*rx);
}

void learn_mapping(const NvueTable& table, MappingProfile& mapping) {
  if (const auto trust = lookup(table.values, "trust/trust-mode")) {
    mapping.trusts_dscp = contains(lower(trust->text), "dscp");
  }
  for (const NvueCells& row : table.rows) {
    const auto dscps = lookup(row, "dscp");
    if (!dscps || dscps->text == "-" || dscps->text.empty()) continue;
    const int priority = queue_in(cell_of(row, "switch-prio"));
    for (const int dscp : dscps->place.numbers(dscps->text, kSwitchDscps - 1)) {
      mapping.priority_of_dscp[dscp] = priority;
    }
  }
}

// "strict-priority", "strict priority" or "DWRR-50%".
ClassShare share_in(const NvueCell& cell) {
  const std::string text = lower(cell.text);
  if (text.starts_with("strict")) return {.strict = true};
  if (!text.starts_with("dwrr-") || !text.ends_with('%')) cell.place.refuse_value(cell.text, "strict priority or DWRR");
  return {false, cell.place.number(text.substr(5, text.size() - 6), 100)};
}

// The table of the whole switch says nothing about a port's own profiles.
void learn_roce(const NvueTable& table, bool of_port, SwitchPort& port) {
  const auto covers = [&](const std::string& profile) { return of_port || profile == kGlobalQosProfile; };
  learn_mode(table, port);
  if (covers(port.ecn.name)) learn_marking(table, of_port ? kChipThresholdStep : 0, port.ecn);
  if (covers(port.pfc.name)) learn_pfc(table, port.pfc);
  if (covers(port.mapping.name)) learn_mapping(table, port.mapping);
  for (const NvueCells& row : table.rows) {
    const auto weight = lookup(row, "scheduler-weight");
    if (!weight) continue;
    const int queue = queue_in(cell_of(row, "traffic-class"));
    port.class_of_priority[queue_in(cell_of(row, "switch-prio"))] = queue;
    if (covers(port.scheduler.name)) port.scheduler.of_class[queue] = share_in(*weight);
  }
}

void learn_congestion_control(const NvueTable& table, EcnProfile& ecn) {
  ecn.of_class.fill({.on = false});
  for (const NvueCells& row : table.rows) {
    for (const int queue : queues_in(cell_of(row, "traffic-class"))) {
      ecn.of_class[queue] = {is_on_in(cell_of(row, "ecn")), threshold_in(cell_of(row, "min th"), 0),
                             threshold_in(cell_of(row, "max th"), 0), percent_in(cell_of(row, "probability"))};
    }
  }
}

void learn_counters(const NvueTable& table, SwitchPort& port) {
  const auto counter = [&](const std::string& path) {
    const auto cell = lookup(table.values, path);
    return cell ? std::optional(count_in(*cell)) : std::nullopt;
  };
  port.counters = {.ecn_marked = counter("tx-stats/tx-ecn-stats/ecn-marked-packets"),
                   .roce_rx_discards = counter("rx-stats/rx-roce-stats/no-buffer-discard"),
                   .roce_tx_discards = counter("tx-stats/tx-roce-stats/unicast-no-buffer-discard"),
                   .cnp_discards = counter("tx-stats/tx-cnp-stats/unicast-no-buffer-discard")};
}

void learn_watchdog(const NvueTable& table, SwitchPort& port) {
  if (const auto state = lookup(table.values, "state")) port.watchdog = is_on_in(*state);
  for (const NvueCells& row : table.rows) {
    const NvueCell status = cell_of(row, "status");
    const std::string text = lower(status.text);
    if (text != "ok" && text != "deadlock") status.place.refuse_value(status.text, "OK or DEADLOCK");
    port.watchdog_of_class[queue_in(cell_of(row, "traffic-class"))] = {text == "deadlock",
                                                                       count_in(cell_of(row, "deadlock-count"))};
  }
}

}  // namespace

ShownKind kind_of_table(const NvueTable& table) {
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(table.values, [&](const auto& value) { return value.first.starts_with(start); });
  };
  const bool names_port = includes(table.command, "interface");
  if (has("rx-stats/rx-roce-stats/") || has("tx-stats/tx-roce-stats/")) return ShownKind::port_counters;
  if (table.has_column("deadlock-count") || (names_port && includes(table.command, "pfc-watchdog"))) {
    return ShownKind::port_watchdog;
  }
  if (table.has_column("ecn")) return ShownKind::congestion_control;
  const auto mode = lookup(table.values, "mode");
  const bool switchable = table.values.contains("enable") || table.values.contains("state");
  if ((mode && mode->text.starts_with("loss")) || has("congestion-control/enabled-tc") ||
      (switchable && includes(table.command, "roce"))) {
    const bool of_switch = !names_port && (switchable || includes(table.command, "roce"));
    return of_switch ? ShownKind::switch_roce : ShownKind::port_roce;
  }
  table.place.refuse("a table, but not one of RoCE settings, RoCE counters, congestion control or the PFC watchdog");
}

void learn_from_table(const NvueTable& table, ShownKind kind, SwitchPort& port) {
  switch (kind) {
    case ShownKind::switch_roce:
    case ShownKind::port_roce:
      return learn_roce(table, kind == ShownKind::port_roce, port);
    case ShownKind::congestion_control:
      return learn_congestion_control(table, port.ecn);
    case ShownKind::port_counters:
      return learn_counters(table, port);
    case ShownKind::port_watchdog:
      return learn_watchdog(table, port);
  }
}

}  // namespace nictune
