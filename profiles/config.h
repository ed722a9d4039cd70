#pragma once

#include <optional>

#include "knobs/base/time.h"
#include "knobs/base/user_file.h"
#include "knobs/root.h"

namespace nictune {

// Judgement, not measurement.
struct Thresholds {
  double loaded = 0.02;           // of the line rate
  double many_per_packet = 1e-4;  // marks or CNPs
  double paused = 0.01;           // of the window
  double loss_per_packet = 1e-6;
  double healthy = 0.85;  // of the expected busbw
  double slow = 0.70;
  double cnp_loss = 0.10;  // of the CNPs that a fleet sent
};

// /etc/nictune/config.toml.
struct Config {
  Strings devices;
  std::optional<std::size_t> expect_nics;
  std::string profile;
  Seconds tool_timeout{120};

  std::optional<double> expected_busbw;
  Thresholds thresholds;

  Seconds agent_interval{120};
  Seconds firmware_interval{900};
  std::string metrics_file = "/var/lib/prometheus/node-exporter/nictune.prom";

  std::string fleet_command = "sudo -n nictune";
  Strings clush_options;
  Seconds fleet_timeout{600};
  Seconds fleet_lease{600};
};

// The defaults if there is no file.
Config load_config(const Root& root);
Config parse_config(const UserFile& file);

}  // namespace nictune
