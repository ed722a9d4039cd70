#include "knobs/live.h"

#include <cstring>

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

class LiveFiles {
 public:
  LiveFiles(const Root& root, const Port& port)
      : ofed_(netdev_folder(root, port) / "ecn"),
        debugfs_(root / "sys/kernel/debug/mlx5" / port.pci / "cc_params"),
        uses_ofed_(!port.netdev.empty() && path_exists(ofed_)),
        folder_(uses_ofed_ ? ofed_ : debugfs_) {}

  Path file(Setting setting) const { return (is_ofeds(setting) ? ofed_ : debugfs_) / name(setting); }
  std::optional<std::string> read(Setting setting) const {
    return is_ofeds(setting) == uses_ofed_ ? folder_.read(name(setting)) : read_trimmed(file(setting));
  }
  bool uses_ofed() const { return uses_ofed_; }
  bool exist() const { return uses_ofed_ || path_exists(debugfs_); }

 private:
  bool is_ofeds(Setting setting) const { return uses_ofed_ && setting->role != Role::companion; }
  std::string name(Setting setting) const {
    return is_ofeds(setting) ? fmt::format("roce_{:.2}/{}", setting->name, lower(setting->firmware_name))
                             : setting->name;
  }

  Path ofed_;
  Path debugfs_;
  bool uses_ofed_;
  Folder folder_;
};

}  // namespace

Observation read_live(const Root& root, const Port& port, const Settings& settings) {
  Observation seen;
  if (settings.empty()) return seen;
  const LiveFiles files(root, port);
  const bool locked_out = !files.uses_ofed() && root.locked_down();
  for (const Setting setting : settings) {
    const Slot slot{port.id, Layer::live, setting};
    const auto text = locked_out ? std::nullopt : files.read(setting);
    const int cause = errno;
    if (const auto value = text ? parse_number<Value>(*text) : std::nullopt) {
      seen.values[slot] = static_cast<std::uint32_t>(*value);  // debugfs prints 32 bits as signed
    } else if (setting->role == Role::companion && !text) {
      continue;
    } else if (locked_out) {
      seen.absent[slot] = {
          "kernel lockdown (Secure Boot) closes debugfs, so there are no live values; changes wait "
          "for a reboot. DOCA-OFED's driver has live files that lockdown allows",
          "cat /sys/kernel/security/lockdown"};
    } else if (!text && cause == ENOENT) {
      seen.absent[slot] = files.exist() ? Obstacle{"this driver has no live file for " + setting->name, "uname -r"}
                                        : Obstacle{
                                              "no live values: the driver shows neither debugfs's cc_params "
                                              "nor OFED's ecn folder, so changes wait for a reboot",
                                              "mount -t debugfs none /sys/kernel/debug"};
    } else if (!text && (cause == EACCES || cause == EPERM)) {
      seen.unknown[slot] = {"reading live values needs root", "sudo nictune status"};
    } else {
      seen.unknown[slot] = {
          fmt::format("cannot read live {}: {}", setting->name, text ? "no number" : std::strerror(cause)),
          "cat " + files.file(setting).string()};
    }
  }
  return seen;
}

std::optional<Obstacle> write_live(const Root& root, const Port& port, const State& values) {
  const Slot priority{port.id, Layer::live, Setting::named("np_cnp_prio")};
  const Slot mode{port.id, Layer::live, Setting::named("np_cnp_prio_mode")};
  std::vector<std::pair<Slot, Value>> writes(values.begin(), values.end());
  // Writing either of the pair zeroes the other, so the one that counts goes last: the priority, unless the mode is on.
  if (lookup(values, mode) == 0) {
    State pair = read_live(root, port, {priority.setting}).values;
    pair.overlay(values);
    if (pair.contains(priority)) writes.emplace_back(priority, pair[priority]);
  }
  const LiveFiles files(root, port);
  std::optional<Obstacle> failure;
  for (const auto& [slot, value] : writes) {
    if (write_existing(files.file(slot.setting), fmt::format("{}\n", value)) || failure) continue;
    failure = {fmt::format("cannot write live {}: {}", slot.setting->name, std::strerror(errno)), "dmesg | tail"};
  }
  return failure;
}

std::optional<bool> live_ecn_enabled(const Root& root, const Port& port, int priority) {
  const Path folder = netdev_folder(root, port) / "ecn";
  const auto reacts = read_number<int>(folder / "roce_rp/enable" / std::to_string(priority));
  const auto notifies = read_number<int>(folder / "roce_np/enable" / std::to_string(priority));
  if (reacts == 0 || notifies == 0) return false;
  return reacts && notifies ? std::optional(true) : std::nullopt;
}

}  // namespace nictune
