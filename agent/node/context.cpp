#include "agent/node/context.h"

#include <random>

namespace nictune {

Selection Context::select(const Ports& present) const {
  return select_ports(root, present, devices.empty() ? config.devices : devices);
}

Journal Context::open_journal(const Path& path) const {
  return {path, root.is_rehearsal() ? "nictune-rehearsal" : "nictune"};
}

std::optional<Journal> Context::existing_journal(const Path& path) const {
  if (!path_exists(path) && errno == ENOENT) return std::nullopt;
  return open_journal(path);
}

Entry Context::new_entry(Kind kind, std::string summary) const {
  return {.kind = kind,
          .time = Time::now(),
          .host = root.host_name(),
          .boot_id = root.boot_id(),
          .actor = actor,
          .summary = std::move(summary),
          .details = {{"nictune", NICTUNE_VERSION}}};
}

Outcome Context::outcome(Status status, std::string note) const {
  return {.status = status, .note = std::move(note), .actor = actor};
}

std::string new_run_id() {
  std::string time = Time::now().iso();
  std::erase_if(time, [](char letter) { return letter < '0' || letter > '9'; });
  return fmt::format("{}-{}-{:06x}", time.substr(0, 8), time.substr(8), std::random_device()() & 0xffffffU);
}

}  // namespace nictune
