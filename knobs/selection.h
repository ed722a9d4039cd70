#pragma once

#include "knobs/inventory.h"

namespace nictune {

struct Selection {
  Ports ports;
  Strings left_out;  // "mlx5_[1-2]: another model", for every port that is not among `ports`
  bool named = false;

  NICTUNE_JSON(Selection, ports, left_out, named)
};

// The ports that `names` give (RDMA, interface, PCI or /dev/mst names), or else the node's compute NICs.
// Refuses to guess between equal groups, and refuses a port whose identity is zero or repeated.
Selection select_ports(const Root& root, const Ports& present, const Strings& names);

// The ports that one name stands for; none if it names nothing here.
Ports ports_named(const Root& root, const Ports& present, const std::string& name);

// `present`, with each /dev/mst name of `journaled` on the card that it stands for now.
Ports with_mst_names(const Root& root, Ports present, const Ports& journaled);

// "mlx5_[0,3-4],eth0" as a list of names, the way nictune prints them.
Strings expand_device_list(std::string_view list);

}  // namespace nictune
