#include "profiles/config.h"

#include "knobs/base/ranges.h"
#include "knobs/selection.h"
#include "profiles/toml_file.h"

namespace nictune {
namespace {

Strings device_names(const TomlItem& item) {
  try {
    return item.values.empty() ? Strings() : expand_device_list(join(item.values, ","));
  } catch (const Error& error) {
    throw std::invalid_argument(error.what());
  }
}

std::string absolute_path(const TomlItem& item) {
  if (!item.text().starts_with('/')) throw std::invalid_argument(item.key + " needs an absolute path");
  return item.text();
}

}  // namespace

Config parse_config(const UserFile& file) {
  const std::string help = "$EDITOR " + shell_word(file.name);
  Config config;
  Thresholds& limits = config.thresholds;
  using Item = const TomlItem&;
  read_toml(file,
            {{"devices", [&](Item item) { config.devices = device_names(item); }},
             {"expect_nics", [&](Item item) { config.expect_nics = item.integer(1, 256); }},
             {"profile", [&](Item item) { config.profile = item.text(); }},
             {"tool_timeout", [&](Item item) { config.tool_timeout = item.duration(Seconds(0.1)); }},
             {"diagnosis.expected_busbw", [&](Item item) { config.expected_busbw = item.positive_number(); }},
             {"diagnosis.loaded", [&](Item item) { limits.loaded = item.share(); }},
             {"diagnosis.many_one_in", [&](Item item) { limits.many_per_packet = 1 / item.positive_number(); }},
             {"diagnosis.paused", [&](Item item) { limits.paused = item.share(); }},
             {"diagnosis.loss_one_in", [&](Item item) { limits.loss_per_packet = 1 / item.positive_number(); }},
             {"diagnosis.healthy", [&](Item item) { limits.healthy = item.share(); }},
             {"diagnosis.slow", [&](Item item) { limits.slow = item.share(); }},
             {"diagnosis.cnp_loss", [&](Item item) { limits.cnp_loss = item.share(); }},
             {"agent.interval", [&](Item item) { config.agent_interval = item.duration(Seconds(0.1)); }},
             {"agent.firmware_interval", [&](Item item) { config.firmware_interval = item.duration(Seconds(900)); }},
             {"agent.metrics_file", [&](Item item) { config.metrics_file = absolute_path(item); }},
             {"fleet.command", [&](Item item) { config.fleet_command = item.text(); }},
             {"fleet.clush_options", [&](Item item) { config.clush_options = item.values; }},
             {"fleet.timeout", [&](Item item) { config.fleet_timeout = item.duration(Seconds(1)); }},
             {"fleet.lease", [&](Item item) { config.fleet_lease = item.duration(Seconds(1)); }}},
            help);
  if (limits.slow > limits.healthy) throw file.error(0, "[diagnosis] slow is above healthy", help);
  return config;
}

Config load_config(const Root& root) {
  const Path path = root / "etc/nictune/config.toml";
  require_trusted(path, "the configuration");
  if (!path_exists(path) && errno == ENOENT) return {};
  return parse_config(read_user_file(path, 1, "ls -l " + shell_word(path.string())));
}

}  // namespace nictune
