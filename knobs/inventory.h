#pragma once

#include <string>
#include <vector>

#include "knobs/root.h"
#include "knobs/state.h"

namespace nictune {

// A physical port of a ConnectX card, as one PCI function shows it.
struct Port {
  PortId id;
  std::string name;  // the RDMA device; for a further member of a bond, the interface
  std::string rdma;
  std::string netdev;
  std::string pci;
  std::string card;  // the system image GUID, which a socket-direct card's two addresses share
  int number = 1;    // the n of _Pn
  std::string board;
  std::string firmware;
  bool ethernet = true;
  double rate_gbps = 0;
  std::string mst_name;  // the /dev/mst name that the operator gave, if any

  // False for a bond's further members, which are counted in the first.
  bool owns_rdma_device() const { return name == rdma; }
  bool operator==(const Port&) const = default;
  NICTUNE_JSON(Port, id, name, rdma, netdev, pci, card, number, board, firmware, ethernet, rate_gbps, mst_name)
};
using Ports = std::vector<Port>;

// Every physical port of the node, in PCI order. Virtual functions are not ports.
Ports discover_ports(const Root& root);

Path rdma_port_folder(const Root& root, const Port& port);
Path netdev_folder(const Root& root, const Port& port);

// The ports of each card. Whatever touches firmware runs once for a card, never for two of its ports at once.
std::vector<Ports> by_card(const Ports& ports);

const Port* find_port(const Ports& ports, const PortId& id);
// The port's name if it is among `ports`, else its identity.
std::string port_name(const Ports& ports, const PortId& id);
std::string fold_ports(const Ports& ports);

// The port of `present` that has taken the slot of `gone`, if `gone` has left.
const Port* replacement_for(const Port& gone, const Ports& present);

}  // namespace nictune
