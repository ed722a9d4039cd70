#include "agent/inspect/blame.h"

#include "agent/node/seen.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

Blame blame_on(const Entry& entry, const LastChange& last, std::optional<Value> seen) {
  const bool is_doubtful = includes(std::array{Status::started, Status::stuck, Status::abandoned}, entry.status);
  if (seen && seen != last.change.after && !is_doubtful) return {.value = seen, .who = "unknown"};
  const bool is_own = entry.kind != Kind::external && entry.kind != Kind::reboot;
  return {.value = seen ? seen : last.change.after,
          .entry = entry.id,
          .time = entry.time,
          .who = author_of(entry.kind, entry.actor).who(),
          .what = (is_own ? name_of(entry.kind) + " " : "") + entry.summary +
                  (is_doubtful ? " (" + name_of(entry.status) + ")" : ""),
          .why = entry.reason,
          .run = entry.run};
}

}  // namespace

std::vector<Blame> blame(NodeAccess& node, const std::optional<KnobName>& knob, bool reads_flash) {
  const Ports ports = filtered(node.context.select(node.present).ports,
                               [&](const Port& port) { return !knob || knob->port == 0 || knob->port == port.number; });
  const Journal& journal = node.journal();
  const auto last_changes = [&](Layer layer) {
    return filtered(journal.last_changes(layer, {Status::failed}),
                    [&](const LastChange& last) { return !knob || last.change.setting == knob->setting; });
  };
  Query query{.flash = reads_flash ? all_knobs() : Settings(), .running = tunable_knobs()};
  for (const LastChange& last : last_changes(Layer::qos)) query.running.insert(last.change.setting);
  if (knob && knob->setting->role == Role::qos) query.running.insert(knob->setting);
  const Observation observed = node.observe(ports, query);
  if (const Obstacles unread = observed.failed_reads(); reads_flash && !unread.empty()) {
    throw blocked_by(unread, ports);
  }
  State seen = last_seen(journal);
  seen.overlay(observed.values);

  std::map<Slot, Blame> by_slot;
  BriefEntries entries(journal);
  for (const Layer layer : {Layer::next_boot, Layer::live, Layer::qos}) {
    for (const LastChange& last : last_changes(layer)) {
      by_slot[last.change.slot()] = blame_on(entries[last.entry], last, lookup(seen, last.change.slot()));
    }
  }
  for (const auto& [slot, value] : seen) {
    if (knob && slot.setting == knob->setting) by_slot.try_emplace(slot, Blame{.value = value});
  }
  std::vector<Blame> lines;
  for (const Port& port : ports) {
    for (auto& [slot, line] : by_slot) {
      if (slot.port != port.id) continue;
      line.port = port.name;
      line.layer = slot.layer;
      line.setting = slot.setting;
      lines.push_back(line);
    }
  }
  std::ranges::stable_sort(lines, {}, &Blame::setting);
  return lines;
}

}  // namespace nictune
