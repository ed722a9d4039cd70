#include "agent/cli/options.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

Json knob_json(Setting knob) {
  return {{"name", knob->name},       {"mlxconfig", knob->firmware_name},
          {"aliases", knob->aliases}, {"unit", knob->unit},
          {"min", knob->min},         {"max", knob->max},
          {"widens", knob->widens},   {"usual_default", knob->usual_default},
          {"raising", knob->raising}, {"writable", knob->role == Role::knob},
          {"meaning", knob->meaning}};
}

std::string effect_of_raising(Setting knob) { return knob->raising == Direction::none ? "-" : name_of(knob->raising); }

void show_knob_list(Page& page) {
  std::vector<Row> rows{{"knob", "unit", "range", "usual", "raising it"}};
  for (const Setting knob : all_knobs()) {
    rows.push_back({knob->name, name_of(knob->unit), fmt::format("{}-{}", knob->min, knob->max),
                    std::to_string(knob->usual_default), effect_of_raising(knob)});
  }
  page.table(rows);
  page.gap();
  page.say("The last column is what a higher value makes senders. nictune knobs NAME explains one.");
}

void show_knob(Page& page, Setting knob) {
  Strings names{knob->firmware_name + "_P1 in mlxconfig"};
  extend(names, knob->aliases);
  page.say(knob->name + ": " + knob->meaning, 0, 2);
  page.table({{"Unit", knob->unit == Unit::plain ? "none" : name_of(knob->unit)},
              {"Range", fmt::format("{} to {}{}", knob->min, knob->max,
                                    knob->widens ? "; 32 bits on some firmware, with wide_rates = true" : "")},
              {"Usual default", std::to_string(knob->usual_default)},
              {"Other names", join(names)},
              {"Raising it", knob->raising == Direction::none      ? "does not change how fast senders are"
                             : knob->raising == Direction::unclear ? "has no clear effect, so the gate asks for a trial"
                                                                   : "makes senders " + name_of(knob->raising)}},
             2);
}

}  // namespace

void add_knobs(Commands& commands) {
  const auto name = std::make_shared<std::string>();
  CLI::App& command =
      commands.add("knobs", "Explain the knobs: unit, range, names, effect", [=](const Invocation&) -> Answer {
        if (name->empty()) {
          return {Exit::ok, [] { return Json{{"knobs", mapped(all_knobs(), knob_json)}}; }, show_knob_list};
        }
        const Setting knob = knob_named(*name).setting;
        if (knob->role == Role::qos) {
          throw Error(Exit::usage, knob->name + " is the host's QoS, not a knob", "nictune profiles lossless");
        }
        return {Exit::ok, [=] { return knob_json(knob); }, [=](Page& page) { show_knob(page, knob); }};
      });
  add_text(command, "KNOB", "", "Any of a knob's names", *name);
}

}  // namespace nictune
