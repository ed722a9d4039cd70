#include "knobs/base/time.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "knobs/base/text.h"

namespace nictune {
namespace {

constexpr std::array<std::pair<std::string_view, double>, 8> kTimeUnits{
    {{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"µs", 1e-6}, {"min", 60}}};

Seconds read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

std::string format_utc(std::time_t time, const char* format) {
  std::tm parts{};
  std::array<char, 48> text{};
  return {text.data(), gmtime_r(&time, &parts) ? std::strftime(text.data(), text.size(), format, &parts) : 0};
}

}  // namespace

std::optional<Seconds> parse_duration(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parse_number<double>(text.substr(0, digits));
  for (const auto& [unit, seconds] : kTimeUnits) {
    if (number && *number < 1e9 && lower(trim(text.substr(digits))) == unit) return Seconds(*number * seconds);
  }
  return std::nullopt;
}

std::string format_duration(Seconds duration) {
  for (const auto& [unit, seconds] : kTimeUnits) {
    const double count = duration.count() / seconds;
    if (count >= 2 || count == 1 || (unit == "s" && count > 1)) return fmt::format("{:.3g}{}", count, unit);
  }
  return "0s";
}

Seconds uptime() { return read_clock(CLOCK_BOOTTIME); }
Seconds wall_clock() { return read_clock(CLOCK_REALTIME); }

Time Time::now() { return {static_cast<std::int64_t>(wall_clock().count())}; }

std::optional<Time> Time::parse(std::string_view text) {
  std::string plain(text.ends_with('Z') ? text.substr(0, text.size() - 1) : text);
  std::ranges::replace(plain, 'T', ' ');
  for (const char* format : {"%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    std::tm parts{};
    const char* rest = strptime(plain.c_str(), format, &parts);
    if (rest == nullptr || *rest != '\0') continue;
    const Time time{timegm(&parts)};
    if (format_utc(time.unix_seconds, format) == plain) return time;  // not 30 February
  }
  return std::nullopt;
}

std::string Time::iso() const { return format_utc(unix_seconds, "%Y-%m-%dT%H:%M:%SZ"); }
std::string Time::to_minute() const { return format_utc(unix_seconds, "%Y-%m-%d %H:%M"); }

void to_json(Json& json, const Time& time) { json = time.iso(); }

void from_json(const Json& json, Time& time) {
  const auto parsed = Time::parse(json.get<std::string>());
  if (!parsed) throw std::invalid_argument("not a time: " + to_text(json));
  time = *parsed;
}

}  // namespace nictune
