#include "agent/cli/text/show.h"
#include "knobs/base/ranges.h"

namespace nictune {

void show_changes(Page& page, const Changes& changes, const Ports& ports, const std::string& before,
                  const std::string& after) {
  std::map<std::tuple<Setting, Value, Value>, std::map<Layer, Strings>> names;
  for (const Change& change : changes) {
    names[{change.setting, change.before, change.after}][change.layer].push_back(port_name(ports, change.port));
  }
  std::vector<Row> rows{{"setting", before, after, "where"}};
  for (const auto& [change, by_layer] : names) {
    const auto& [setting, from, to] = change;
    for (const auto& [where, layers] : fold_layers(by_layer)) {
      const bool drops = drops_link(setting) && by_layer.contains(Layer::qos);
      rows.push_back({setting->name, value_label(from), value_label(to),
                      fmt::format("{}: {}{}", fold_names(where), layers, drops ? ", DROPS THE LINK" : "")});
    }
  }
  if (rows.size() > 1) page.table(rows, 2);
}

void show_plan(Page& page, const ChangeReport& report) {
  const Changes writes = hardware_only(report.changes);
  if (!report.changes.empty()) page.say(writes.empty() ? "Plan: no NIC changes, but the desired state does." : "Plan:");
  show_changes(page, writes.empty() ? report.changes : writes, report.ports, "before", "after");
  for (const std::string& left_out : report.left_out) page.say("Left out: " + left_out, 0, 2);
  if (const auto& gate = report.gate; gate && !writes.empty()) {
    if (gate->open) page.say("Gate: " + gate->why + ".", 0, 2);
    if (!gate->overridden.empty()) {
      page.say(fmt::format("Gate: OVERRIDDEN ({}), although {}.", gate->overridden, gate->why), 0, 2);
    }
    page.say_each(gate->notes);
  }
  page.say_each(report.notes);
}

void show_aftermath(Page& page, const ChangeReport& report) {
  page.problems(report.problems);
  if (report.remainder.empty()) return;
  page.say("Not restored:");
  show_changes(page, report.remainder, report.ports, "found", "should be");
}

void show(Page& page, const ChangeReport& report) {
  show_plan(page, report);
  show_aftermath(page, report);
}

}  // namespace nictune
