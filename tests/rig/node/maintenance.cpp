#include "tests/rig/node/maintenance.h"

#include <fmt/format.h>

#include "tests/rig/node/power.h"
#include "tests/rig/node/sysfs.h"

namespace rig {
namespace {

void upgrade_card(const Node& node, const Slot& slot, const std::string& version) {
  const Update update(node.root());
  update.replace(slot.firmware / "version", version + '\n');
  for (const Function& function : slot.all_functions()) {
    if (!function.rdma.empty()) update.replace(node.rdma(function) / "fw_ver", version + '\n');
  }
}

}  // namespace

void remove_card(const Node& node, const Slot& slot) {
  if (!node.is_on_bus(slot)) throw std::runtime_error(fmt::format("the card on bus {:02x} is already out", slot.bus));
  const Update update(node.root());
  detach_card(node, slot);
}

void insert_card(const Node& node, const Slot& slot) {
  if (node.is_on_bus(slot)) throw std::runtime_error(fmt::format("the card on bus {:02x} is already in", slot.bus));
  const Update update(node.root());
  Constants constants;
  load_next_boot_settings(slot.firmware);
  attach_card(node, slot, constants);
  start_card(node, slot, FlashLayout(node.shape()), constants);
}

void replace_card(const Node& node, const Slot& slot) {
  if (node.is_on_bus(slot)) remove_card(node, slot);
  const fs::path& card = slot.firmware;
  constexpr uint64_t next_card = 0x100;
  put_line(card / "guid", fmt::format("{:016x}", std::stoull(required_line(card / "guid"), nullptr, 16) + next_card));
  put_bytes(card / "commands.log", "");
  fs::remove_all(card / "next");
  make_folder(card / "next");
  for (const fs::path& file : fs::directory_iterator(card)) {
    if (file.filename().string().starts_with("fault-")) fs::remove(file);
  }
  insert_card(node, slot);
}

void swap_cards(const Node& node, const Slot& one, const Slot& other) {
  if (one.bus == other.bus || one.role != other.role || !node.is_on_bus(one) || !node.is_on_bus(other)) {
    throw std::invalid_argument("swap takes two cards on the bus, both for compute or both for storage");
  }
  remove_card(node, one);
  remove_card(node, other);
  const fs::path in_hand = node.root() / "rig/card-in-hand";
  fs::rename(one.firmware, in_hand);
  fs::rename(other.firmware, one.firmware);
  fs::rename(in_hand, other.firmware);
  insert_card(node, one);
  insert_card(node, other);
}

void upgrade_firmware(const Node& node, const std::string& version, const Buses& only) {
  std::vector<Slot> chosen = only.empty() ? node.slots() : std::vector<Slot>();
  for (const std::string& bus : only) chosen.push_back(node.slot(bus));
  for (const Slot& slot : chosen) upgrade_card(node, slot, version);
}

}  // namespace rig
