#include "tests/rig/node/sysfs.h"

#include <fmt/format.h>

#include "tests/rig/node/counters.h"

namespace rig {
namespace {

struct Identity {
  uint64_t guid;
  std::string board_id;
  std::string firmware_version;
};

std::string in_groups(uint64_t value) {
  return fmt::format("{:04x}:{:04x}:{:04x}:{:04x}", value >> 48, value >> 32 & 0xffff, value >> 16 & 0xffff,
                     value & 0xffff);
}

fs::path bond_folder(const Node& node, const Function& function) {
  return node.root() / "sys/devices/virtual/net" / function.bond;
}

void add_pci_function(const Node& node, const Slot& slot, const Function& function, Constants& constants) {
  const fs::path pci = node.pci(function.address);
  const bool physical = function.physfn.empty();
  constants.line(pci / "vendor", "0x15b3");
  constants.line(pci / "device", physical ? "0x1021" : "0x101e");
  constants.line(pci / "class", "0x020000");
  constants.line(pci / "subsystem_vendor", "0x15b3");
  constants.line(pci / "subsystem_device", "0x0023");
  constants.line(pci / "numa_node", slot.bus < 0x80 ? "0" : "1");
  put_link(node.root() / "sys/bus/pci/devices" / function.address, pci);
  put_link(node.root() / "rig/functions" / function.address, slot.firmware);
  if (physical) {
    // Only a physical function is a way to the firmware. The preloaded library takes over its reads and writes.
    put_bytes(pci / "config", std::string("\xb3\x15\x21\x10").append(252, '\0'));
  } else {
    put_link(pci / "physfn", node.pci(function.physfn));
    put_link(node.pci(function.physfn) / fmt::format("virtfn{}", function.vf_number), pci);
  }
}

void add_interface(const Node& node, const Function& function, Constants& constants) {
  const fs::path net = node.net(function);
  put_line(net / "operstate", "up");
  if (function.physfn.empty()) constants.line(net / "phys_port_name", fmt::format("p{}", function.port - 1));
  put_link(net / "device", node.pci(function.address));
  put_link(node.root() / "sys/class/net" / function.netdev, net);
  if (function.bond.empty()) return;
  const fs::path bond = bond_folder(node, function);
  put_line(bond / "operstate", "up");
  put_link(bond / ("lower_" + function.netdev), net);
  put_link(net / "master", bond);
  put_link(node.root() / "sys/class/net" / function.bond, bond);
}

void add_rdma_device(const Node& node, const Function& function, const Identity& card, Constants& constants) {
  const fs::path device = node.rdma(function), port = device / "ports/1";
  constants.line(device / "fw_ver", card.firmware_version);
  constants.line(device / "board_id", card.board_id);
  constants.line(device / "hca_type", function.physfn.empty() ? "MT4129" : "MT4126");
  constants.line(device / "node_guid", in_groups(function.guid_offset ? card.guid + *function.guid_offset : 0));
  constants.line(device / "sys_image_guid", in_groups(card.guid));
  // Tests take a link down or slow it by writing these.
  put_line(port / "state", "4: ACTIVE");
  put_line(port / "phys_state", "5: LinkUp");
  put_line(port / "rate", "400 Gb/sec (4X NDR)");
  constants.line(port / "link_layer", node.shape().link_layer);
  const bool managed = node.shape().is_infiniband();  // by a subnet manager, which has the first LID
  constants.line(port / "lid", fmt::format("{:#x}", managed ? function.index + 2 : 0));
  constants.line(port / "sm_lid", managed ? "0x1" : "0x0");
  constants.line(port / "hw_counters/lifespan", "10");
  constants.line(port / "gids/0", fmt::format("fe80:0000:0000:0000:0000:5eff:fe00:{:04x}", function.index));
  constants.line(port / "gids/1", fmt::format("0000:0000:0000:0000:0000:ffff:c000:02{:02x}", function.index % 254 + 1));
  constants.line(port / "gid_attrs/types/0", "IB/RoCE v1");
  constants.line(port / "gid_attrs/types/1", "RoCE v2");
  for (const char* gid : {"0", "1"}) {
    constants.line(port / "gid_attrs/ndevs" / gid, function.bond.empty() ? function.netdev : function.bond);
  }
  put_link(device / "device", node.pci(function.address));
  put_link(node.root() / "sys/class/infiniband" / function.rdma, device);
}

}  // namespace

void attach_card(const Node& node, const Slot& slot, Constants& constants) {
  const Identity card{std::stoull(required_line(slot.firmware / "guid"), nullptr, 16),
                      required_line(slot.firmware / "board-id"), required_line(slot.firmware / "version")};
  for (const Function& function : slot.all_functions()) {
    add_pci_function(node, slot, function, constants);
    add_interface(node, function, constants);
    if (!function.rdma.empty()) add_rdma_device(node, function, card, constants);
    create_counters(node, function, constants);
  }
}

void detach_card(const Node& node, const Slot& slot) {
  const fs::path& root = node.root();
  for (const Function& function : slot.all_functions()) {
    if (!function.rdma.empty()) {
      fs::remove(root / "sys/class/infiniband" / function.rdma);
      fs::remove(root / "rig/jobs" / function.rdma);
    }
    if (!function.bond.empty()) {
      fs::remove(root / "sys/class/net" / function.bond);
      fs::remove_all(bond_folder(node, function));
    }
    fs::remove(root / "sys/class/net" / function.netdev);
    fs::remove(root / "sys/bus/pci/devices" / function.address);
    fs::remove(root / "rig/functions" / function.address);
    fs::remove_all(node.debugfs(function));
    fs::remove_all(node.driver_state(function));
    fs::remove_all(node.pci(function.address));
  }
}

}  // namespace rig
