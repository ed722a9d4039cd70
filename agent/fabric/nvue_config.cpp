#include "agent/fabric/nvue_config.h"

#include "agent/fabric/nvue_qos.h"
#include "agent/fabric/port_list.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr int kDefaultSwitchMtu = 9216;
constexpr int kLargestMtu = 65535;
constexpr std::size_t kMostInterfaceSettings = 1'000'000;
constexpr std::size_t kLongestProfileName = 255;
constexpr std::array<std::string_view, 4> kProfileKinds = {"mapping", "egress-scheduler", "pfc", "congestion-control"};

struct NvueInterface {
  std::optional<int> mtu;
  std::map<std::string, std::string> profile_of_kind;
  std::string bond;  // that it is a member of
  std::string type;
  bool down = false;
  bool split = false;
  bool bridged = false;
  bool watchdog = false;
  bool adaptive_routing = false;
};

class NvueInterfaces {
 public:
  void read(const NvueStatement& statement) {
    for (const auto& name : names_in(statement.words[1], statement.place)) read_setting(statement, name);
  }

  const std::map<std::string, NvueInterface>& all() const { return by_name_; }

 private:
  Strings names_in(const std::string& list, const SavedPlace& place) {
    const auto names = expand_nvue_list(list);
    if (!names) place.refuse_value(list, fmt::format("a list of at most {} interfaces", kMostInterfaces));
    for (const auto& name : *names) by_name_.try_emplace(name);
    settings_ += names->size();
    if (by_name_.size() > kMostInterfaces || settings_ > kMostInterfaceSettings) {
      place.refuse(fmt::format("with its ranges expanded, more than the limit of {} interfaces or {} settings",
                               kMostInterfaces, kMostInterfaceSettings));
    }
    return *names;
  }

  void read_setting(const NvueStatement& statement, const std::string& name) {
    const auto& [place, words] = statement;
    NvueInterface& interface = by_name_[name];
    if (statement.starts_with("* * link mtu")) {
      interface.mtu = place.number(words.size() > 4 ? words[4] : "", kLargestMtu);
    } else if (statement.starts_with("* * link state *")) {
      interface.down = words[4] == "down";
    } else if (statement.starts_with("* * link breakout *")) {
      interface.split = words[4] != "1x";
    } else if (statement.starts_with("* * qos pfc-watchdog state *")) {
      interface.watchdog = place.is_on(words[5]);
    } else if (statement.starts_with("* * qos * profile *")) {
      if (words[5].size() > kLongestProfileName) place.refuse_value(words[5], "short enough for a profile's name");
      if (includes(kProfileKinds, words[3])) interface.profile_of_kind[words[3]] = words[5];
    } else if (statement.starts_with("* * router adaptive-routing enable *") ||
               statement.starts_with("* * router adaptive-routing state *")) {
      interface.adaptive_routing = place.is_on(words[5]);
    } else if (statement.starts_with("* * bridge domain *")) {
      interface.bridged = true;
    } else if (statement.starts_with("* * type svi") || statement.starts_with("* * type bond")) {
      interface.type = words[3];
    } else if (statement.starts_with("* * bond member *")) {
      interface.type = "bond";
      for (const auto& member : names_in(words[4], place)) by_name_[member].bond = name;
    }
  }

  std::map<std::string, NvueInterface> by_name_;
  std::size_t settings_ = 0;
};

std::string obstacle_to_adaptive_routing(const std::string& name, const NvueInterface& interface) {
  if (interface.type == "bond") return "a bond";
  if (!interface.bond.empty()) return "a member of a bond";
  if (interface.type == "svi" || name.starts_with("vlan")) return "an SVI";
  if (contains(name, ".")) return "a subinterface";
  return interface.bridged ? "a bridge port" : "";
}

// A member takes from its bond what it does not set itself.
SwitchPort configured_port(const NvueInterface& interface, const NvueInterface& bond, NvueQos& qos) {
  const auto profile = [&](const std::string& kind) {
    return lookup(interface.profile_of_kind, kind)
        .value_or(lookup(bond.profile_of_kind, kind).value_or(kGlobalQosProfile));
  };
  return {.carries_traffic = !interface.down && !interface.split,
          .mode = qos.mode,
          .mtu = interface.mtu.value_or(bond.mtu.value_or(kDefaultSwitchMtu)),
          .mapping = qos.mappings[profile("mapping")],
          .class_of_priority = qos.class_of_priority,
          .scheduler = qos.schedulers[profile("egress-scheduler")],
          .pfc = qos.pfcs[profile("pfc")],
          .ecn = qos.ecns[profile("congestion-control")],
          .watchdog = interface.watchdog || bond.watchdog};
}

}  // namespace

SwitchModel configured_switch(const NvueStatements& statements) {
  SwitchModel model{.adaptive_routing = AdaptiveRouting()};
  NvueInterfaces interfaces;
  std::string hostname;
  for (const auto& statement : statements) {
    const auto& [place, words] = statement;
    if (statement.starts_with("interface *")) interfaces.read(statement);
    if (statement.starts_with("router adaptive-routing enable *") ||
        statement.starts_with("router adaptive-routing state *")) {
      model.adaptive_routing->on = place.is_on(words[3]);
    }
    if (statement.starts_with("system hostname *")) {
      if (!hostname.empty() && hostname != words[2]) place.refuse("a second host name: check one switch at a time");
      hostname = words[2];
    }
    if (words.size() > 2 && words[words.size() - 2] == "enable") model.says_enable_on = true;
  }

  NvueQos qos = read_nvue_qos(statements);
  model.any_other_port = configured_port({}, {}, qos);
  model.any_other_port.mtu.reset();  // a port that is in use would be named, so the file may be a part
  for (const auto& [name, interface] : interfaces.all()) {
    if (is_front_panel(name)) {
      model.ports[name] =
          configured_port(interface, lookup(interfaces.all(), interface.bond).value_or(NvueInterface()), qos);
    }
    if (interface.adaptive_routing) {
      model.adaptive_routing->obstacles[name] = obstacle_to_adaptive_routing(name, interface);
    }
  }
  return model;
}

}  // namespace nictune
