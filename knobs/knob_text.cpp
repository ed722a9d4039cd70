// Knob names and values as people type them.
#include <cmath>
#include <stdexcept>

#include "knobs/base/ranges.h"
#include "knobs/catalog.h"

namespace nictune {
namespace {

// Guides quote rp_time_reset in ms where the card takes µs; no real setting is this long.
constexpr double kMostMilliseconds = 10;

[[noreturn]] void reject(const std::string& cause) { throw std::invalid_argument(cause); }

// How many of the knob's own unit make one `unit`.
double unit_factor(Setting knob, double number, std::string_view unit) {
  const std::string name = lower(unit);
  const auto is = [&](std::initializer_list<std::string_view> spellings) { return includes(spellings, name); };
  if (unit.empty() || (knob->unit == Unit::percent && unit == "%")) return 1;
  if (knob->unit == Unit::microseconds) {
    if (is({"us", "µs", "μs", "usec"})) return 1;
    if (is({"ms"}) && number <= kMostMilliseconds) return 1000;
    if (is({"ms"})) {
      reject(
          fmt::format("{0} is in µs (usually {1}), though guides say ms: write \"{2}us\", or \"{3}us\" if you do "
                      "mean {2} ms",
                      knob->name, knob->usual_default, number, number * 1000));
    }
  }
  if (knob->unit == Unit::megabits) {
    if (contains(unit, "B")) reject(fmt::format("{} is in Mb/s (bits), and {} reads as bytes", knob->name, unit));
    if (is({"mb/s", "mbps", "mbit/s"})) return 1;
    if (is({"gb/s", "gbps", "gbit/s"})) return 1000;
  }
  const bool has_unit = knob->unit == Unit::microseconds || knob->unit == Unit::megabits || knob->unit == Unit::percent;
  reject(fmt::format("wrong unit \"{}\": {} takes a whole number{}", unit, knob->name,
                     has_unit ? " of " + name_of(knob->unit) : " with no unit"));
}

}  // namespace

KnobName parse_knob_name(std::string_view typed) {
  std::string name = lower(trim(typed));
  int port = 0;
  if (const auto suffix = name.rfind("_p"); suffix != std::string::npos) {
    if (const auto number = parse_number<int>(name.substr(suffix + 2))) {
      if (*number < 1 || *number > 8) reject(fmt::format("{}: ports run from _P1 to _P8", typed));
      port = *number;
      name.resize(suffix);
    }
  }
  if (name == "dcqcn_gd") {
    reject(
        "DCQCN_GD is ambiguous. Guides use it for alpha's gain, g = 1/2^GD, which is rp_dce_tcp_g on a scale of 1024; "
        "rp_gd is another knob, the log2 of the rate-cut divisor. Name the one you mean");
  }
  Strings known;
  for (const Setting setting : settings_with({Role::knob, Role::reported, Role::qos})) {
    Strings names = setting->aliases;
    extend(names, {setting->name, setting->firmware_name});
    if (!name.empty() && includes(mapped(names, lower), name)) return {setting, port};
    if (setting->role != Role::qos) extend(known, names);
  }
  reject(fmt::format("unknown knob {}{}", typed, suggestion(name, known)));
}

Value parse_knob_value(Setting knob, std::string_view typed, bool wide_rates) {
  const std::string_view text = trim(typed);
  if (knob->unit == Unit::flag && (lower(text) == "true" || lower(text) == "false")) return lower(text) == "true";
  const std::size_t digits = std::min(text.find_first_not_of("-0123456789.,"), text.size());
  const auto number = parse_number<double>(text.substr(0, digits));
  if (!number) reject(fmt::format("{} needs a number or \"default\", not \"{}\"", knob->name, text));
  const double factor = unit_factor(knob, *number, trim(text.substr(digits)));
  const double value = *number * factor;
  if (std::abs(value - std::round(value)) > 1e-6 || (factor == 1 && contains(text, "."))) {
    reject(fmt::format("{} needs a whole number, not \"{}\"", knob->name, text));
  }
  const Value max = knob->widens && wide_rates ? 0xfffffffe : knob->max;
  if (value < static_cast<double>(knob->min) || value > static_cast<double>(max)) {
    reject(fmt::format("{} = {} is out of range: {} to {}{}", knob->name, text, knob->min, max,
                       knob->widens && !wide_rates && value > 0
                           ? " (a profile with wide_rates = true allows 32 bits, for firmware that has them)"
                           : ""));
  }
  return std::llround(value);
}

}  // namespace nictune
