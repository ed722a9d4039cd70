// A node's folder, and the cards and PCI functions that its shape implies.
#pragma once
#include <vector>

#include "tests/rig/node/files.h"

namespace rig {

enum class LiveInterface { debugfs, ofed, none };
enum class BootQos { lossless, factory };
enum class Role { compute, storage };

inline const std::map<std::string, LiveInterface> live_interfaces = {
    {"debugfs", LiveInterface::debugfs}, {"ofed", LiveInterface::ofed}, {"none", LiveInterface::none}};
inline const std::map<std::string, BootQos> boot_qos_kinds = {{"lossless", BootQos::lossless},
                                                              {"factory", BootQos::factory}};

// What stays true of a node for its whole life. Ports, bonds, VFs and sockets describe the compute cards.
struct Shape {
  unsigned cards = 8;
  unsigned ports = 1;
  unsigned vfs = 0;
  unsigned domain = 0;
  bool storage = false;
  bool bond = false;
  bool socket_direct = false;
  bool old_kernel = false;
  std::string link_layer = "Ethernet";
  LiveInterface live = LiveInterface::debugfs;
  BootQos qos = BootQos::lossless;
  fs::path database = "/usr/share/mstflint/mlxconfig_dbs/mlxconfig_host.db";

  bool is_infiniband() const { return link_layer == "InfiniBand"; }
};

struct Function {
  std::string address;
  unsigned port;   // the physical port, from 1
  unsigned index;  // unique in the node
  std::string netdev;
  std::string rdma;                     // empty for the second port of a bond
  std::optional<unsigned> guid_offset;  // from the card's GUID; a VF has no GUID until somebody assigns one
  std::string bond;                     // the bonding interface, if any
  std::string physfn;                   // set only for a VF
  unsigned vf_number = 0;
};

struct Slot {
  unsigned bus;
  Role role;
  unsigned ports;
  fs::path firmware;  // the folder of the card that is in the slot
  std::vector<Function> physical_functions;
  std::vector<Function> virtual_functions;

  std::vector<Function> all_functions() const;
};

// Slots as a user names them: "18" or "0000:18:00".
using Buses = std::vector<std::string>;

class Node {
 public:
  Node(const fs::path& root, Shape shape);
  static Node open(const fs::path& root);
  // A fleet's folder stands for all of its nodes.
  static std::vector<Node> open_all(const std::vector<fs::path>& roots);
  void save_shape(Constants& constants) const;

  const fs::path& root() const { return root_; }
  const Shape& shape() const { return shape_; }
  const std::vector<Slot>& slots() const { return slots_; }
  const Slot& slot(const std::string& bus) const;
  bool is_on_bus(const Slot& slot) const;
  // The physical functions on the bus in those slots, or in the compute slots if none is named.
  std::vector<Function> working_functions(const Buses& only = {}) const;

  fs::path pci(const std::string& address) const;
  fs::path net(const Function& function) const { return pci(function.address) / "net" / function.netdev; }
  fs::path rdma(const Function& function) const { return pci(function.address) / "infiniband" / function.rdma; }
  fs::path debugfs(const Function& function) const { return root_ / "sys/kernel/debug/mlx5" / function.address; }
  fs::path driver_state(const Function& function) const { return root_ / "netdev" / function.netdev; }

 private:
  fs::path root_;
  Shape shape_;
  std::vector<Slot> slots_;
};

}  // namespace rig
