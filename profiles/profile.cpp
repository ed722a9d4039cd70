#include "profiles/profile.h"

#include "knobs/base/ranges.h"
#include "profiles/toml_file.h"

namespace nictune {

std::string Assignment::name() const { return port == 0 ? setting->name : fmt::format("{}_P{}", setting->name, port); }

void Profile::assign(const Assignment& assignment) {
  std::erase_if(knobs, [&](const Assignment& old) {
    return old.setting == assignment.setting && (assignment.port == 0 || assignment.port == old.port);
  });
  knobs.push_back(assignment);
  std::ranges::sort(knobs, {}, [](const Assignment& knob) { return std::pair(knob.setting, knob.port); });
}

std::map<Setting, Value> Profile::values_for(int number) const {
  std::map<Setting, Value> values;
  for (const Assignment& knob : knobs) {
    if (knob.port == 0 || knob.port == number) values[knob.setting] = knob.value;
  }
  if (qos.mtu) values[Setting::named("mtu")] = *qos.mtu;
  if (qos.pfc) values[Setting::pfc(*qos.roce_priority)] = *qos.pfc ? 1 : 0;
  if (qos.roce_dscp) {
    const Value cnp_dscp = lookup(values, Setting::named("np_cnp_dscp")).value_or(kUnset);
    const Value cnp_priority = lookup(values, Setting::named("np_cnp_prio")).value_or(kUnset);
    if (cnp_dscp >= 0 && cnp_priority >= 0) values[Setting::dscp(static_cast<int>(cnp_dscp))] = cnp_priority;
    values[Setting::dscp(*qos.roce_dscp)] = *qos.roce_priority;
  }
  return values;
}

Assignment parse_assignment(std::string_view knob, std::string_view value, bool wide_rates) {
  const auto [setting, port] = parse_knob_name(knob);
  if (setting->role == Role::qos) throw std::invalid_argument(setting->name + " is set by a profile's [qos] section");
  if (setting->role != Role::knob) throw std::invalid_argument(setting->name + " cannot be set. " + setting->meaning);
  return {setting, port,
          lower(trim(value)) == "default" ? kFactoryDefault : parse_knob_value(setting, value, wide_rates)};
}

void add_typed_values(Profile& profile, const Strings& assignments) {
  std::map<std::pair<int, Setting>, Assignment> typed;  // values for every port come first
  for (const std::string& text : assignments) {
    try {
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos) throw std::invalid_argument("write it as KNOB=VALUE");
      const Assignment knob = parse_assignment(text.substr(0, equals), text.substr(equals + 1), profile.wide_rates);
      if (!typed.emplace(std::pair(knob.port, knob.setting), knob).second) {
        throw std::invalid_argument(knob.name() + " is given twice");
      }
    } catch (const std::invalid_argument& cause) {
      throw Error(Exit::usage, fmt::format("--set {}: {}", text, cause.what()), "nictune knobs");
    }
  }
  for (const auto& [place, knob] : typed) profile.assign(knob);
}

std::string profile_toml(const Profile& profile) {
  std::string text = fmt::format("description = {}\n", toml_string(profile.description));
  if (!profile.source.empty()) text += fmt::format("source = {}\n", toml_string(profile.source));
  if (profile.wide_rates) text += "wide_rates = true\n";
  if (!profile.knobs.empty()) text += "\n[knobs]\n";
  for (const Assignment& knob : profile.knobs) {
    const std::string unit = name_of(knob.setting->unit);
    text += knob.value == kFactoryDefault
                ? fmt::format("{} = \"default\"\n", knob.name())
                : fmt::format("{} = {}{}\n", knob.name(), knob.value, unit.empty() ? "" : "  # " + unit);
  }
  const auto add_section = [&](const char* name, const Json& section) {
    std::string lines;
    for (const auto& item : section.items()) {
      if (!item.value().is_null()) lines += fmt::format("{} = {}\n", item.key(), to_text(item.value()));
    }
    if (!lines.empty()) text += fmt::format("\n[{}]\n{}", name, lines);
  };
  add_section("qos", profile.qos);
  add_section("check", profile.check);
  return text;
}

}  // namespace nictune
