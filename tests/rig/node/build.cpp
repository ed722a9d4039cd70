#include "tests/rig/node/build.h"

#include <fmt/format.h>

#include <future>
#include <thread>

#include "tests/rig/node/flash.h"
#include "tests/rig/node/power.h"
#include "tests/rig/node/sysfs.h"
#include "tests/rig/node/tools.h"

namespace rig {
namespace {

// The two lowest bytes are left for replacement cards and for functions.
uint64_t card_guid(uint64_t node_id, uint64_t bus) { return 0x0200'5e03'0000'0000 + (node_id << 24) + (bus << 16); }

void claim_folder(const fs::path& root) {
  make_folder(fs::absolute(root));
  if (!fs::is_directory(root) || !fs::is_empty(root)) {
    throw std::runtime_error(root.string() + " exists and is not empty");
  }
  fs::permissions(root, fs::perms::group_write | fs::perms::others_write, fs::perm_options::remove);
}

class Builder {
 public:
  Builder(Blueprint blueprint, Constants::Sharing sharing)
      : blueprint_(std::move(blueprint)),
        layout_(blueprint_.shape),
        tools_(blueprint_.tool_name, blueprint_.mstconfig),
        constants_(sharing) {
    Shape& shape = blueprint_.shape;
    shape.database = fs::absolute(shape.database);
    if (shape.bond && (shape.socket_direct || shape.ports > 2)) {
      throw std::invalid_argument("--bond joins two ports on one PCI address: leave out --socket-direct and --ports");
    }
    if (shape.bond) shape.ports = 2;
    for (const std::string& parameter : blueprint_.without) layout_.require(parameter);
  }

  void build(const fs::path& folder, unsigned id) {
    claim_folder(folder);
    const Node node(folder, blueprint_.shape);
    const fs::path& root = node.root();
    node.save_shape(constants_);
    tools_.install(root, constants_);
    add_edited_database(root / "rig/parameters.db");
    put_line(root / "proc/sys/kernel/hostname", root.filename().string());
    put_line(root / "sys/kernel/security/lockdown",
             blueprint_.lockdown ? "none [integrity] confidentiality" : "[none] integrity confidentiality");
    if (blueprint_.access_module) make_folder(root / "sys/module/mstflint_access");
    for (const Slot& slot : node.slots()) {
      add_firmware(root, slot, card_guid(id, slot.bus));
      attach_card(node, slot, constants_);
      start_card(node, slot, layout_, constants_);
    }
    renew_boot_id(node);
  }

 private:
  void add_edited_database(const fs::path& copy) {
    if (blueprint_.without.empty()) return;
    if (edited_database_.empty()) {
      write_database_without(blueprint_.shape.database, blueprint_.without, copy);
      edited_database_ = required_bytes(copy);
    }
    constants_.bytes(copy, edited_database_);
  }

  void add_firmware(const fs::path& root, const Slot& slot, uint64_t guid) {
    const fs::path& card = slot.firmware;
    const fs::path factory = root / fmt::format("rig/factory/{}-port", slot.ports);
    if (!fs::exists(factory)) {
      for (const auto& [type, bytes] : layout_.factory_settings(slot.ports)) {
        factory_files_.bytes(factory / type, bytes);
      }
    }
    put_link(card / "default", factory);
    make_folder(card / "current");
    make_folder(card / "next");
    constants_.line(card / "ports", std::to_string(slot.ports));
    constants_.line(card / "hardware-id", std::to_string(0x218));
    constants_.line(card / "name", "VIRTUAL-CX7");
    constants_.line(card / "description", "Virtual ConnectX-7 adapter");
    constants_.line(card / "board-id", slot.role == Role::storage ? "MT_0000000834" : "MT_0000000891");
    constants_.line(card / "version", "28.39.1002");
    put_line(card / "guid", fmt::format("{:016x}", guid));
    put_line(card / "latency-us", std::to_string(blueprint_.latency_us));
    put_bytes(card / "commands.log", "");
  }

  Blueprint blueprint_;
  FlashLayout layout_;
  Tools tools_;
  Constants constants_;
  Constants factory_files_{Constants::Sharing::hard_links};  // most are the same few zeros
  std::string edited_database_;
};

}  // namespace

void build_node(const fs::path& root, const Blueprint& blueprint) {
  Builder(blueprint, Constants::Sharing::none).build(root, blueprint.id);
}

void build_fleet(const fs::path& folder, unsigned count, const std::string& prefix, const Blueprint& blueprint) {
  constexpr unsigned least_share = 32;  // each builder makes its own copy of the shared files
  const unsigned builders = std::max(1U, std::min(count / least_share, std::thread::hardware_concurrency()));
  const auto build_share = [&](unsigned first) {
    Builder builder(blueprint, Constants::Sharing::hard_links);
    for (unsigned number = first; number <= count; number += builders) {
      builder.build(folder / fmt::format("{}{:04}", prefix, number), blueprint.id + number);
    }
  };
  std::vector<std::future<void>> shares;
  for (unsigned first = 1; first <= builders; ++first) {
    shares.push_back(std::async(std::launch::async, build_share, first));
  }
  for (std::future<void>& share : shares) share.get();
}

}  // namespace rig
