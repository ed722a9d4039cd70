#include "tests/rig/node/topology.h"

#include <fmt/format.h>
#include <net/if.h>

#include <algorithm>
#include <array>

namespace rig {
namespace {

struct Position {
  unsigned bus;
  unsigned first_index;  // the N of the first port's mlx5_N
};

constexpr std::array<Position, 8> compute_positions = {
    {{0x18, 0}, {0x40, 3}, {0x4f, 4}, {0x5e, 5}, {0x9a, 6}, {0xc0, 9}, {0xce, 10}, {0xdc, 11}}};
constexpr std::array<Position, 2> storage_positions = {{{0x29, 1}, {0xaa, 7}}};

constexpr unsigned devices_of_a_dgx = 12, most_ports = 4, most_sockets = 2;

// Cards beyond the eighth take free buses, two apart to leave room for a second socket.
Position compute_position(unsigned ordinal) {
  if (ordinal < compute_positions.size()) return compute_positions.at(ordinal);
  const unsigned extra = ordinal - compute_positions.size();
  return {0x60 + 2 * extra, devices_of_a_dgx + extra};
}

// Further ports, then second sockets, then VFs are numbered after the first ports of all cards.
unsigned port_stride(const Shape& shape) {
  return std::max(devices_of_a_dgx, compute_position(shape.cards).first_index);
}

std::string pci_address(const Shape& shape, unsigned bus, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{}", shape.domain, bus, function / 8, function % 8);
}

// As udev does, keeps the kernel's name where the path's would be too long.
std::string interface_name(const Shape& shape, unsigned bus, const std::string& suffix, unsigned index) {
  const std::string domain = shape.domain ? fmt::format("P{}", shape.domain) : "";
  const std::string name = fmt::format("en{}p{}s0{}", domain, bus, suffix);
  return name.size() < IFNAMSIZ ? name : fmt::format("eth{}", index);
}

Function physical_function(const Shape& shape, unsigned bus, unsigned number, unsigned index) {
  return {.address = pci_address(shape, bus, number),
          .port = number + 1,
          .index = index,
          .netdev = interface_name(shape, bus, fmt::format("f{0}np{0}", number), index),
          .rdma = fmt::format("mlx5_{}", index),
          .guid_offset = number};
}

void add_virtual_functions(Slot& slot, const Shape& shape, unsigned ordinal) {
  for (unsigned number = 0; number < shape.ports; ++number) {
    for (unsigned vf = 0; vf < shape.vfs; ++vf) {
      const unsigned index =
          most_sockets * most_ports * port_stride(shape) + (ordinal * shape.ports + number) * shape.vfs + vf;
      slot.virtual_functions.push_back(
          {.address = pci_address(shape, slot.bus, shape.ports + number * shape.vfs + vf),
           .port = number + 1,
           .index = index,
           .netdev = interface_name(shape, slot.bus, fmt::format("f{}v{}", number, vf), index),
           .rdma = fmt::format("mlx5_{}", index),
           .physfn = pci_address(shape, slot.bus, number),
           .vf_number = vf});
    }
  }
}

Slot compute_slot(const Shape& shape, unsigned ordinal) {
  const Position position = compute_position(ordinal);
  Slot slot{.bus = position.bus, .role = Role::compute, .ports = shape.ports};
  for (unsigned socket = 0; socket < (shape.socket_direct ? 2 : 1); ++socket) {
    for (unsigned number = 0; number < shape.ports; ++number) {
      const unsigned index = position.first_index + (socket * most_ports + number) * port_stride(shape);
      Function function = physical_function(shape, position.bus + socket, number, index);
      function.guid_offset = socket * shape.ports + number;
      if (shape.bond) {
        function.bond = fmt::format("bond{}", ordinal);
        function.rdma = number == 0 ? fmt::format("mlx5_bond_{}", ordinal) : "";
      }
      slot.physical_functions.push_back(function);
    }
  }
  add_virtual_functions(slot, shape, ordinal);
  return slot;
}

Slot storage_slot(const Shape& shape, Position position) {
  Slot slot{.bus = position.bus, .role = Role::storage, .ports = 2};
  for (unsigned number = 0; number < slot.ports; ++number) {
    slot.physical_functions.push_back(physical_function(shape, slot.bus, number, position.first_index + number));
  }
  return slot;
}

}  // namespace

std::vector<Slot> lay_out_slots(const Shape& shape, const fs::path& firmware_folder) {
  std::vector<Slot> slots;
  slots.reserve(shape.cards + storage_positions.size());
  for (unsigned ordinal = 0; ordinal < shape.cards; ++ordinal) slots.push_back(compute_slot(shape, ordinal));
  for (const Position position : storage_positions) {
    if (shape.storage) slots.push_back(storage_slot(shape, position));
  }
  std::ranges::sort(slots, {}, &Slot::bus);
  for (Slot& slot : slots) slot.firmware = firmware_folder / fmt::format("{:04x}:{:02x}:00", shape.domain, slot.bus);
  return slots;
}

}  // namespace rig
