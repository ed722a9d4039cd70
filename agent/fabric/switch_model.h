#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "knobs/base/text.h"

// What the saved files say about a switch. Throughout, an empty optional means that they do not say.
namespace nictune {

inline constexpr int kSwitchDscps = 64;
inline constexpr int kSwitchQueues = 8;  // switch priorities, and traffic classes
inline constexpr const char* kGlobalQosProfile = "default-global";

template <class T>
using PerQueue = std::array<T, kSwitchQueues>;

enum class RoceMode { off, lossy, lossless };

// Tables round, so a threshold is known only to lie in a range.
struct EcnThreshold {
  std::int64_t least_bytes = 0;
  std::int64_t most_bytes = 0;
  std::string shown;

  static EcnThreshold exactly(std::int64_t bytes) { return {bytes, bytes, fmt::format("{} B", bytes)}; }
  bool may_be(std::int64_t bytes) const { return least_bytes <= bytes && bytes <= most_bytes; }
};

struct ClassMarking {
  std::optional<bool> on;
  std::optional<EcnThreshold> min;
  std::optional<EcnThreshold> max;
  std::optional<int> probability;
};

struct ClassShare {
  std::optional<bool> strict;
  std::optional<int> percent;
};

// The four kinds of profile that NVUE binds to a port.
struct MappingProfile {
  std::string name = kGlobalQosProfile;
  std::optional<bool> trusts_dscp;
  std::array<std::optional<int>, kSwitchDscps> priority_of_dscp;
};

struct PfcProfile {
  std::string name = kGlobalQosProfile;
  PerQueue<std::optional<bool>> on_priority;
  std::optional<bool> sends;
  std::optional<bool> obeys;
};

struct EcnProfile {
  std::string name = kGlobalQosProfile;
  PerQueue<ClassMarking> of_class;
};

struct SchedulerProfile {
  std::string name = kGlobalQosProfile;
  PerQueue<ClassShare> of_class;
};

// Since the switch's counters were last cleared.
struct SwitchCounters {
  std::optional<std::uint64_t> ecn_marked;
  std::optional<std::uint64_t> roce_rx_discards;
  std::optional<std::uint64_t> roce_tx_discards;
  std::optional<std::uint64_t> cnp_discards;
};

struct WatchdogStatus {
  bool deadlocked = false;
  std::uint64_t deadlocks = 0;
};

struct SwitchPort {
  bool carries_traffic = true;  // false if it is shut down or split into breakout ports
  std::optional<RoceMode> mode;
  std::optional<int> mtu;
  MappingProfile mapping;
  PerQueue<std::optional<int>> class_of_priority;
  SchedulerProfile scheduler;
  PfcProfile pfc;
  EcnProfile ecn;
  std::optional<bool> watchdog;
  std::map<int, WatchdogStatus> watchdog_of_class;
  std::optional<SwitchCounters> counters;
};

struct AdaptiveRouting {
  bool on = false;
  // The interfaces that have it on, each with what rules it out there ("a bond"), or "".
  std::map<std::string, std::string> obstacles;
};

struct SwitchModel {
  std::map<std::string, SwitchPort> ports;  // front-panel ports, and those of tables that name no port
  SwitchPort any_other_port;
  std::optional<AdaptiveRouting> adaptive_routing;
  bool says_enable_on = false;  // as Cumulus did before 5.15, where it now says "state enabled"
};

}  // namespace nictune
