#include "agent/inspect/status.h"

#include "agent/change/recovery.h"
#include "agent/node/desired.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

std::string value_cell(const Observation& seen, const Slot& slot) {
  const auto value = lookup(seen.values, slot);
  return value ? std::to_string(*value) : seen.unknown.contains(slot) ? "?" : "-";
}

}  // namespace

std::string NodeStatus::cell(const Port& port, Setting knob) const {
  const std::string live = value_cell(seen, {port.id, Layer::live, knob});
  const std::string current = value_cell(seen, {port.id, Layer::current, knob});
  const std::string next = value_cell(seen, {port.id, Layer::next_boot, knob});
  const bool live_agrees = live == current || (live == "-" && knob->role == Role::reported);
  return live_agrees && current == next ? current : fmt::format("{}/{}/{}", live, current, next);
}

std::string NodeStatus::default_cell(const Port& port, Setting knob) const {
  return value_cell(seen, {port.id, Layer::factory, knob});
}

void to_json(Json& json, const NodeStatus& status) {
  const Ports waiting = awaiting_reboot(status.seen, status.selection.ports);
  json = {{"host", status.host},
          {"ports", status.selection.ports},
          {"left_out", status.selection.left_out},
          {"unreadable", status.unreadable},
          {"remarks", status.remarks},
          {"pending_reboot", !waiting.empty()}};
  for (Json& port : json["ports"]) {
    const PortId id = port["id"];
    port["pending_reboot"] = find_port(waiting, id) != nullptr;
    for (const Setting knob : all_knobs()) {
      Json& values = port["knobs"][knob->name];
      for (const Layer layer : {Layer::live, Layer::current, Layer::next_boot, Layer::factory}) {
        values[name_of(layer)] = lookup(status.seen.values, {id, layer, knob});
      }
    }
  }
}

NodeStatus read_status(NodeAccess& node) {
  NodeStatus status{node.context.root.host_name(), node.context.select(node.present)};
  const Ports& ports = status.selection.ports;
  status.seen = node.observe(ports, {all_knobs(), tunable_knobs(), Columns::all});
  const auto is_lacking = [](const auto& item) { return item.second.kind == Obstacle::Kind::unsupported; };
  status.unreadable = summarize(status.seen.failed_reads(), ports);
  for (const Obstacles& obstacles :
       {filtered(status.seen.unknown, is_lacking), status.seen.absent, status.seen.read_only}) {
    extend(status.remarks, summarize(obstacles, ports));
  }
  if (const Ports infiniband = filtered(ports, std::not_fn(&Port::ethernet)); !infiniband.empty()) {
    status.remarks.push_back(
        {fold_ports(infiniband), "InfiniBand ports list these knobs and ignore them", "nictune check"});
  }
  extend(status.remarks, node.troubles());
  if (!node.troubles().empty()) return status;
  if (const auto mismatch = count_mismatch(node, status.selection)) status.remarks.push_back(*mismatch);
  if (node.has_journal()) extend(status.remarks, unfinished_business(node.context, node.journal()));
  return status;
}

Ports awaiting_reboot(const Observation& seen, const Ports& ports) {
  return filtered(ports, [&](const Port& port) {
    return std::ranges::any_of(all_knobs(), [&](Setting knob) {
      const Slot flash{port.id, Layer::next_boot, knob};
      const auto next = lookup(seen.values, flash);
      const Slot running = flash.in(seen.values.contains(flash.in(Layer::live)) ? Layer::live : Layer::current);
      return next && lookup(seen.values, running).value_or(*next) != *next;
    });
  });
}

Findings status_facts(const NodeStatus& status) {
  const Ports& ports = status.selection.ports;
  Findings facts{{"ports", Grade::pass, "", fold_ports(ports)}};
  const auto add_by_port = [&](const std::string& item, const std::function<std::string(const Port&)>& text_for) {
    Groups<std::string, Port> alike;
    for (const Port& port : ports) alike.add(text_for(port), port);
    alike.put_largest_first();
    // The usual value names no ports, so that it reads the same on a node with one odd NIC.
    for (const auto& [text, members] : alike) {
      facts.push_back({item, Grade::pass, text == alike.begin()->first ? "" : fold_ports(members), text});
    }
  };
  add_by_port("firmware", &Port::firmware);
  for (const Setting knob : all_knobs()) {
    add_by_port(knob->name, [&](const Port& port) { return status.cell(port, knob); });
  }
  for (const Problem& problem : status.unreadable) facts.push_back(problem_fact(problem, Grade::unknown));
  for (const Problem& problem : status.remarks) facts.push_back(problem_fact(problem, Grade::pass));
  return facts;
}

Finding problem_fact(const Problem& problem, Grade grade) {
  return {grade == Grade::pass ? "remark" : "problem", grade, problem.where, problem.cause, "", {problem.next}};
}

}  // namespace nictune
