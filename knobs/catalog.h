#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "knobs/base/json.h"
#include "knobs/base/text.h"

namespace nictune {

using Value = std::int64_t;

enum class Unit { plain, microseconds, megabits, percent, flag, per_1024 };
NLOHMANN_JSON_SERIALIZE_ENUM(Unit, {{Unit::plain, ""},
                                    {Unit::microseconds, "µs"},
                                    {Unit::megabits, "Mb/s"},
                                    {Unit::percent, "%"},
                                    {Unit::flag, "0/1"},
                                    {Unit::per_1024, "/1024"}})

// What raising a value does to senders. `none` is for CNP marking and QoS, which the gate lets through.
enum class Direction { none, faster, slower, unclear };
NLOHMANN_JSON_SERIALIZE_ENUM(Direction, {{Direction::none, "none"},
                                         {Direction::faster, "faster"},
                                         {Direction::slower, "slower"},
                                         {Direction::unclear, "unclear"}})

enum class Role {
  knob,       // in flash and live; a profile may set it
  reported,   // in flash; shown and checked, never written
  card_mode,  // in flash, one for the whole card; never written
  companion,  // live only; written because a knob's write disturbs it
  qos,        // the host's QoS
};

struct SettingInfo {
  std::string name;
  std::string firmware_name;
  Unit unit = Unit::plain;
  Value min = 0;
  Value max = 0;
  Value usual_default = 0;
  Direction raising = Direction::none;
  std::string meaning;
  bool widens = false;  // takes 32 bits on firmware with roce_cc_ecn_32b_rate
  Strings aliases;
  Role role = Role::knob;
};

// A row of the catalog. Ordered as the catalog is.
class Setting {
 public:
  Setting() = default;
  explicit Setting(std::size_t row) : row_(static_cast<std::uint8_t>(row)) {}

  // By its exact name; throws std::invalid_argument for any other.
  static Setting named(std::string_view name);
  static Setting pfc(int priority);
  static Setting dscp(int code_point);

  const SettingInfo* operator->() const;
  auto operator<=>(const Setting&) const = default;

 private:
  std::uint8_t row_ = 0;
};

using Settings = std::set<Setting>;

Settings settings_with(std::initializer_list<Role> roles);
inline Settings tunable_knobs() { return settings_with({Role::knob}); }
inline Settings all_knobs() { return settings_with({Role::knob, Role::reported}); }

struct KnobName {
  Setting setting;
  int port = 0;  // from a _P1 suffix; 0 is every port
};

// Takes any of a setting's names, in any letter case. Throws std::invalid_argument with the cause.
KnobName parse_knob_name(std::string_view typed);

// A number in the knob's own unit or with a unit after it. Throws std::invalid_argument with the cause.
Value parse_knob_value(Setting knob, std::string_view typed, bool wide_rates);

// Which way a change moves senders on a link of the given rate.
Direction direction_of(Setting setting, Value before, Value after, double line_rate_gbps);

void to_json(Json& json, const Setting& setting);
void from_json(const Json& json, Setting& setting);

}  // namespace nictune
