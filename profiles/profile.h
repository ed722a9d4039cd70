#pragma once

#include <optional>

#include "knobs/base/user_file.h"
#include "knobs/catalog.h"
#include "knobs/root.h"
#include "knobs/standard.h"
#include "knobs/state.h"

namespace nictune {

struct Assignment {
  Setting setting;
  int port = 0;  // the n of _Pn; 0 is every port
  Value value = 0;

  std::string name() const;
  bool operator==(const Assignment&) const = default;
  NICTUNE_JSON(Assignment, setting, port, value)
};

struct QosChoices {
  std::optional<int> mtu;
  std::optional<int> roce_dscp;
  std::optional<int> roce_priority;
  std::optional<bool> pfc;

  NICTUNE_JSON(QosChoices, mtu, roce_dscp, roce_priority, pfc)
};

// A checked profile, with all that it extends folded in.
struct Profile {
  std::string name;
  std::string description;
  std::string source;  // where its numbers come from
  std::vector<Assignment> knobs;
  QosChoices qos;
  Json check = Json::object();  // members of Standard that only `check` uses
  bool wide_rates = false;

  // A value for every port replaces the knob's values for single ports.
  void assign(const Assignment& assignment);
  // The knobs and QoS settings of a card's port `number`.
  std::map<Setting, Value> values_for(int number) const;
  bool describes_fabric() const { return qos.mtu || qos.roce_priority || !check.empty(); }

  NICTUNE_JSON(Profile, name, description, source, knobs, qos, check, wide_rates)
};

// One KNOB = VALUE. Throws std::invalid_argument with the cause.
Assignment parse_assignment(std::string_view knob, std::string_view value, bool wide_rates);

// Adds the values of --set options.
void add_typed_values(Profile& profile, const Strings& assignments);

// As a file that loads to the same profile.
std::string profile_toml(const Profile& profile);

}  // namespace nictune
