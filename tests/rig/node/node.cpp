#include "tests/rig/node/node.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "tests/rig/node/topology.h"

namespace rig {
namespace {

template <class AnyShape, class Visit>
void for_each_plain_field(AnyShape& shape, Visit visit) {
  visit("cards", shape.cards);
  visit("ports", shape.ports);
  visit("vfs", shape.vfs);
  visit("domain", shape.domain);
  visit("storage", shape.storage);
  visit("bond", shape.bond);
  visit("socket-direct", shape.socket_direct);
  visit("old-kernel", shape.old_kernel);
  visit("link-layer", shape.link_layer);
}

template <class Choice>
std::string name_of(Choice choice, const std::map<std::string, Choice>& choices) {
  return std::ranges::find_if(choices, [&](const auto& entry) { return entry.second == choice; })->first;
}

template <class Choice>
Choice read_choice(const fs::path& path, const std::map<std::string, Choice>& choices) {
  const auto found = choices.find(required_line(path));
  if (found == choices.end()) throw std::runtime_error(path.string() + " holds an unknown word");
  return found->second;
}

bool is_node(const fs::path& root) { return fs::exists(root / "rig/shape"); }

}  // namespace

std::vector<Function> Slot::all_functions() const {
  std::vector<Function> all = physical_functions;
  all.insert(all.end(), virtual_functions.begin(), virtual_functions.end());
  return all;
}

Node::Node(const fs::path& root, Shape shape)
    : root_(fs::canonical(root)), shape_(std::move(shape)), slots_(lay_out_slots(shape_, root_ / "firmware")) {}

Node Node::open(const fs::path& root) {
  if (!is_node(root)) throw std::runtime_error(root.string() + " is not a node; make one with: nictune-rig new");
  Shape shape{.live = read_choice(root / "rig/live", live_interfaces),
              .qos = read_choice(root / "rig/qos", boot_qos_kinds),
              .database = required_line(root / "rig/database")};
  std::istringstream lines(required_bytes(root / "rig/shape"));
  for_each_plain_field(shape, [&](std::string_view name, auto& field) {
    if (std::string found; !(lines >> found >> field) || found != name) {
      throw std::runtime_error(fmt::format("{}/rig/shape has no {}", root.string(), name));
    }
  });
  return {root, shape};
}

std::vector<Node> Node::open_all(const std::vector<fs::path>& roots) {
  std::vector<Node> nodes;
  for (const fs::path& root : roots) {
    std::set<fs::path> members;
    if (!is_node(root) && fs::is_directory(root)) {
      for (const fs::path& member : fs::directory_iterator(root)) {
        if (is_node(member)) members.insert(member);
      }
    }
    if (members.empty()) members.insert(root);
    for (const fs::path& member : members) nodes.push_back(open(member));
  }
  return nodes;
}

void Node::save_shape(Constants& constants) const {
  std::ostringstream lines;
  for_each_plain_field(shape_,
                       [&](std::string_view name, const auto& field) { lines << name << ' ' << field << '\n'; });
  constants.bytes(root_ / "rig/shape", lines.str());
  constants.line(root_ / "rig/database", shape_.database.string());
  put_line(root_ / "rig/live", name_of(shape_.live, live_interfaces));
  put_line(root_ / "rig/qos", name_of(shape_.qos, boot_qos_kinds));
}

const Slot& Node::slot(const std::string& bus) const {
  std::vector<std::string> known;
  for (const Slot& candidate : slots_) {
    known.push_back(fmt::format("{:02x}", candidate.bus));
    if (bus == known.back() || bus == candidate.firmware.filename()) return candidate;
  }
  throw std::invalid_argument(fmt::format("no slot on bus {}; the buses are {}", bus, fmt::join(known, " ")));
}

bool Node::is_on_bus(const Slot& slot) const { return fs::exists(pci(slot.physical_functions.front().address)); }

std::vector<Function> Node::working_functions(const Buses& only) const {
  std::set<unsigned> named;
  for (const std::string& bus : only) named.insert(slot(bus).bus);
  std::vector<Function> functions;
  for (const Slot& candidate : slots_) {
    const bool chosen = named.empty() ? candidate.role == Role::compute : named.contains(candidate.bus);
    if (!chosen || !is_on_bus(candidate)) continue;
    functions.insert(functions.end(), candidate.physical_functions.begin(), candidate.physical_functions.end());
  }
  return functions;
}

fs::path Node::pci(const std::string& address) const {
  return root_ / fmt::format("sys/devices/pci{:04x}:00/{}", shape_.domain, address);
}

}  // namespace rig
