#pragma once

#include <cstdint>
#include <string>

#include "knobs/base/json.h"

namespace nictune {

enum class Scheduler { any, strict, weighted };
NLOHMANN_JSON_SERIALIZE_ENUM(Scheduler, {{Scheduler::any, "any"},
                                         {Scheduler::strict, "strict"},
                                         {Scheduler::weighted, "weighted"}})

// What a site's RoCE fabric should look like, on hosts and switches alike. A profile describes one.
struct Standard {
  int mtu = 0;  // the hosts'; a switch needs at least as much
  int roce_dscp = 0;
  int roce_priority = 0;
  int cnp_dscp = 0;
  int cnp_priority = 0;
  bool pfc = false;  // lossless or lossy
  bool pfc_watchdog = false;
  Scheduler scheduler = Scheduler::any;  // of the RoCE class
  std::int64_t ecn_min_bytes = 0;
  std::int64_t ecn_max_bytes = 0;
  int ecn_probability = 0;        // percent
  bool adaptive_routing = false;  // required; its prerequisites are checked wherever it is on
  std::string min_firmware;       // empty: any

  NICTUNE_JSON(Standard, mtu, roce_dscp, roce_priority, cnp_dscp, cnp_priority, pfc, pfc_watchdog, scheduler,
               ecn_min_bytes, ecn_max_bytes, ecn_probability, adaptive_routing, min_firmware)
};

}  // namespace nictune
