#include "knobs/qos.h"

#include <cstring>

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

std::optional<int> index_in(Setting setting, Setting (*family)(int), int size) {
  if (setting < family(0) || family(size - 1) < setting) return std::nullopt;
  return std::stoi(setting->name.substr(setting->name.find_first_of("0123456789")));
}
std::optional<int> pfc_priority(Setting setting) { return index_in(setting, Setting::pfc, 8); }
std::optional<int> dscp_code(Setting setting) { return index_in(setting, Setting::dscp, 64); }

Value pfc_value(const Json& shown, Setting setting) {
  return shown.at("prio_pfc").at(static_cast<std::size_t>(*pfc_priority(setting))).get<bool>() ? 1 : 0;
}

Value dscp_value(const Json& shown, Setting setting) {
  const int code = *dscp_code(setting);
  if (!shown.contains("dscp_prio")) return kUnset;
  for (const Json& entry : shown["dscp_prio"]) {
    if (entry.at(0).get<int>() == code) return entry.at(1).get<Value>();
  }
  return kUnset;
}

void read_dcb_settings(const Tools& tools, const Port& port, const std::string& object, const Settings& settings,
                       Value (*value_in)(const Json&, Setting), Observation& seen) {
  if (settings.empty()) return;
  const auto shown = read_dcb(tools, port, object);
  for (const Setting setting : settings) {
    const Slot slot{port.id, Layer::qos, setting};
    if (const auto* obstacle = std::get_if<Obstacle>(&shown)) {
      seen.unknown[slot] = *obstacle;
      continue;
    }
    try {
      const Value value = value_in(std::get<Json>(shown), setting);
      seen.values[slot] = value;
    } catch (const Json::exception&) {
      seen.unknown[slot] = {fmt::format("dcb {} printed JSON of an unknown form", object), "dcb -V"};
    }
  }
}

}  // namespace

std::variant<Json, Obstacle> read_dcb(const Tools& tools, const Port& port, const std::string& object) {
  const Output run = tools.run_named("dcb", {"-j", "-N", object, "show", "dev", port.netdev});
  Json shown = Json::parse(run.out, nullptr, false);
  if (run.succeeded() && shown.is_object()) return shown;
  if (run.status == kNotInstalled) {
    return Obstacle{"dcb (iproute2 5.11 or later) is not installed", "apt install iproute2"};
  }
  return Obstacle{fmt::format("dcb {} show failed: {}", object, run.complaint()),
                  fmt::format("dcb {} show dev {}", object, port.netdev)};
}

Observation read_qos(const Tools& tools, const Port& port, const Settings& settings) {
  Observation seen;
  if (const Slot slot{port.id, Layer::qos, Setting::named("mtu")}; settings.contains(slot.setting)) {
    if (const auto mtu = read_number<Value>(netdev_folder(tools.root, port) / "mtu")) {
      seen.values[slot] = *mtu;
    } else {
      seen.unknown[slot] = {"cannot read the interface's MTU", "ip link show " + port.netdev};
    }
  }
  read_dcb_settings(tools, port, "pfc", filtered(settings, pfc_priority), pfc_value, seen);
  read_dcb_settings(tools, port, "app", filtered(settings, dscp_code), dscp_value, seen);
  return seen;
}

std::optional<Obstacle> write_qos(const Tools& tools, const Port& port, const State& values, const State& now) {
  Strings replaced;
  Strings deleted;
  Strings pauses;
  for (const auto& [slot, value] : values) {
    if (const auto code = dscp_code(slot.setting)) {
      const Value priority = value == kUnset ? lookup(now, slot).value_or(0) : value;
      (value == kUnset ? deleted : replaced).push_back(fmt::format("{}:{}", *code, priority));
    } else if (const auto priority = pfc_priority(slot.setting)) {
      pauses.push_back(fmt::format("{}:{}", *priority, value == 0 ? "off" : "on"));
    }
  }
  // What drops the link comes last, so that an earlier failure spares it.
  const std::vector<std::pair<Strings, Strings>> commands{
      {{"app", "replace", "dev", port.netdev, "dscp-prio"}, replaced},
      {{"app", "del", "dev", port.netdev, "dscp-prio"}, deleted},
      {{"pfc", "set", "dev", port.netdev, "prio-pfc"}, pauses}};
  for (auto [arguments, items] : commands) {
    if (items.empty()) continue;
    extend(arguments, items);
    const Output run = tools.run_named("dcb", arguments);
    if (run.succeeded()) continue;
    return Obstacle{fmt::format("dcb {} {} failed: {}", arguments[0], arguments[1], run.complaint()), "dmesg | tail",
                    run.status ? Obstacle::Kind::failure : Obstacle::Kind::overdue};
  }
  const auto mtu = lookup(values, {port.id, Layer::qos, Setting::named("mtu")});
  if (mtu && !write_existing(netdev_folder(tools.root, port) / "mtu", fmt::format("{}\n", *mtu))) {
    return Obstacle{fmt::format("cannot set the MTU to {}: {}", *mtu, std::strerror(errno)), "dmesg | tail"};
  }
  return std::nullopt;
}

}  // namespace nictune
