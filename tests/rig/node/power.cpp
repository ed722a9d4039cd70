#include "tests/rig/node/power.h"

#include "tests/rig/node/counters.h"
#include "tests/rig/node/job.h"
#include "tests/rig/node/live.h"
#include "tests/rig/node/processes.h"
#include "tests/rig/node/qos.h"

namespace rig {

void start_card(const Node& node, const Slot& slot, const FlashLayout& layout, Constants& constants) {
  put_bytes(slot.firmware / "semaphore", std::string(sizeof(uint32_t), '\0'));
  reset_live_files(node, slot, layout);
  for (const Function& function : slot.all_functions()) reset_qos(node, function, constants);
}

void renew_boot_id(const Node& node) {
  put_line(node.root() / "proc/sys/kernel/random/boot_id", required_line("/proc/sys/kernel/random/uuid"));
}

void boot(const Node& node) {
  const FlashLayout layout(node.shape());
  const Update update(node.root());
  Constants constants;
  for (const Slot& slot : node.slots()) {
    if (!node.is_on_bus(slot)) continue;
    const bool ignores_warm_boot = read_line(slot.firmware / "fault-power-cycle").value_or("0") != "0";
    if (!ignores_warm_boot) load_next_boot_settings(slot.firmware);
    start_card(node, slot, layout, constants);
    for (const Function& function : slot.all_functions()) reset_counters(node, function, update);
  }
  stop_job(node, {});
  renew_boot_id(node);
  fs::remove_all(node.root() / "run");
}

void reboot(const Node& node) {
  kill_node_processes(node.root());
  boot(node);
}

void reimage(const Node& node) {
  reboot(node);
  fs::remove_all(node.root() / "var/lib/nictune");
}

}  // namespace rig
