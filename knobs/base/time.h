#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "knobs/base/json.h"

namespace nictune {

using Seconds = std::chrono::duration<double>;

// "90s", "10m", "1.5h", "7d", "250ms", "8us". The unit is required.
std::optional<Seconds> parse_duration(std::string_view text);
std::string format_duration(Seconds duration);

// Time since boot, suspension included. Unlike the wall clock it never jumps.
Seconds uptime();
Seconds wall_clock();

// A moment in UTC, to the second.
struct Time {
  std::int64_t unix_seconds = 0;

  static Time now();
  // "2027-01-31", with "14:05" or "14:05:09" after a space or T.
  static std::optional<Time> parse(std::string_view text);
  std::string iso() const;
  std::string to_minute() const;
  Seconds age() const { return Seconds(now().unix_seconds - unix_seconds); }
  auto operator<=>(const Time&) const = default;
};

void to_json(Json& json, const Time& time);
void from_json(const Json& json, Time& time);

}  // namespace nictune

template <>
struct nlohmann::adl_serializer<nictune::Seconds> {
  static void to_json(json& out, nictune::Seconds value) { out = value.count(); }
  static void from_json(const json& in, nictune::Seconds& value) { value = nictune::Seconds(in.get<double>()); }
};
