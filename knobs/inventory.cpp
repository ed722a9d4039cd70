#include "knobs/inventory.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr std::string_view kMellanox = "0x15b3";

std::string plain_guid(std::string guid) {
  std::erase(guid, ':');
  return guid;
}

// Fills in what belongs to the PCI function: its interface, and which physical port it serves.
void describe_function(const Root& root, const std::string& guid, Port& port) {
  const Path interfaces = root / "sys/bus/pci/devices" / port.pci / "net";
  port.number = parse_number<int>(port.pci.substr(port.pci.rfind('.') + 1)).value_or(0) + 1;
  port.netdev.clear();
  for (const std::string& interface : list_folder(interfaces)) {
    // In switchdev mode the uplink, "p0", has representors such as "pf0vf1" beside it.
    const std::string label = read_trimmed(interfaces / interface / "phys_port_name").value_or("");
    const auto index = label.starts_with('p') ? parse_number<int>(label.substr(1)) : std::nullopt;
    if (index) port.number = *index + 1;
    if (index || (port.netdev.empty() && label.empty())) port.netdev = interface;
  }
  port.id = {fmt::format("{}/{}", guid, port.number)};
}

// A bond shows one RDMA device, on the card's first function. The other functions are ports all the same.
void add_bond_members(const Root& root, const std::string& guid, Port port, Ports& ports) {
  const std::string slot = port.pci.substr(0, port.pci.rfind('.'));
  for (int function = 0; function < 8; ++function) {
    port.pci = fmt::format("{}.{}", slot, function);
    const Path folder = root / "sys/bus/pci/devices" / port.pci;
    if (path_exists(folder / "physfn") || !list_folder(folder / "infiniband").empty()) continue;
    describe_function(root, guid, port);
    port.name = port.netdev;
    if (!port.netdev.empty()) ports.push_back(port);
  }
}

}  // namespace

Ports discover_ports(const Root& root) {
  Ports ports;
  const Path devices = root / "sys/class/infiniband";
  for (const std::string& name : list_folder(devices)) {
    const Path device = devices / name;
    const Folder folder(device);
    const auto attribute = [&](const char* file) { return folder.read(file).value_or(""); };
    if (attribute("device/vendor") != kMellanox || path_exists(device / "device/physfn")) continue;
    const std::string guid = plain_guid(attribute("node_guid"));
    const std::string rate = attribute("ports/1/rate");
    std::error_code error;
    Port port{.name = name,
              .rdma = name,
              .pci = std::filesystem::read_symlink(device / "device", error).filename(),
              .card = plain_guid(attribute("sys_image_guid")),
              .board = attribute("board_id"),
              .firmware = attribute("fw_ver"),
              .ethernet = attribute("ports/1/link_layer") == "Ethernet",
              .rate_gbps = parse_number<double>(rate.substr(0, rate.find(' '))).value_or(0)};
    if (port.card.find_first_not_of('0') == std::string::npos) port.card = port.pci.substr(0, port.pci.rfind('.'));
    describe_function(root, guid, port);
    ports.push_back(port);
    if (contains(name, "bond")) add_bond_members(root, guid, port, ports);
  }
  std::ranges::sort(ports, {}, &Port::pci);
  return ports;
}

Path rdma_port_folder(const Root& root, const Port& port) {
  return root / "sys/class/infiniband" / port.rdma / "ports/1";
}

Path netdev_folder(const Root& root, const Port& port) { return root / "sys/class/net" / port.netdev; }

std::vector<Ports> by_card(const Ports& ports) {
  Groups<std::string, Port> groups;
  for (const Port& port : ports) groups.add(port.card, port);
  std::vector<Ports> cards;
  for (const auto& [guid, members] : groups) cards.push_back(members);
  return cards;
}

const Port* find_port(const Ports& ports, const PortId& id) {
  const auto found = std::ranges::find(ports, id, &Port::id);
  return found == ports.end() ? nullptr : &*found;
}

std::string port_name(const Ports& ports, const PortId& id) {
  const Port* port = find_port(ports, id);
  return port == nullptr ? id.text() : port->name;
}

std::string fold_ports(const Ports& ports) { return fold_names(mapped(ports, &Port::name)); }

const Port* replacement_for(const Port& gone, const Ports& present) {
  const auto in_slot = std::ranges::find(present, gone.pci, &Port::pci);
  return in_slot == present.end() || find_port(present, gone.id) != nullptr ? nullptr : &*in_slot;
}

}  // namespace nictune
