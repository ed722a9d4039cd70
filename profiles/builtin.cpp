#include "profiles/builtin.h"

#include "knobs/catalog.h"
#include "profiles/toml_file.h"

namespace nictune {
namespace {

std::string builtin(const std::string& description, const std::string& source, const std::string& body) {
  return fmt::format("description = {}\nsource = {}\n{}", toml_string(description),
                     toml_string(source + " This project has not measured these values on hardware."), body);
}

std::string every_knob_at_default() {
  std::string body = "[knobs]\n";
  for (const Setting knob : tunable_knobs()) body += knob->name + " = \"default\"\n";
  return body;
}

}  // namespace

const std::map<std::string, std::string>& builtin_profiles() {
  static const std::map<std::string, std::string> profiles{
      {"firmware-default", builtin("Every knob at the card's own factory value",
                                   "Each card reports its defaults through mlxconfig.", every_knob_at_default())},
      {"allreduce", builtin("Faster recovery between AllReduce bursts",
                            "Tuning guides advise 50 to 100 for rp_time_reset against the usual 300; they say ms, but "
                            "the card counts µs. This is the cautious end.",
                            R"([knobs]
                               rp_time_reset = "100us")")},
      {"allreduce-fast", builtin("Still faster recovery, in larger steps",
                                 "The bold end of the guides' advice for rp_time_reset, with ten times the usual "
                                 "additive increase.",
                                 R"([knobs]
                                    rp_time_reset = "50us"
                                    rp_ai_rate = "50Mb/s")")},
      {"long-haul", builtin("Gentle cuts and slow recovery for links of 50 to 400 km",
                            "Kashif Nawaz, \"Long-Distance Lossless Scale-Across\", HPE Juniper, 2026.",
                            R"([knobs]
                               rp_min_dec_fac = "95%"
                               rp_clamp_tgt_rate = 1
                               rp_time_reset = "5000us")")},
      {"lossless", builtin("RoCE with PFC and ECN: host QoS and CNP marking",
                           "The classes and ECN thresholds of the RoCE presets in NVIDIA's Cumulus Linux 5.15 manual.",
                           R"([knobs]
                              np_cnp_dscp = 48
                              np_cnp_prio = 6
                              [qos]
                              mtu = 9000
                              roce_dscp = 26
                              roce_priority = 3
                              pfc = true
                              [check]
                              pfc_watchdog = true
                              scheduler = "any"
                              ecn_min_bytes = 150000
                              ecn_max_bytes = 1500000
                              ecn_probability = 100)")},
      {"lossy", builtin("RoCE with ECN alone: as lossless, without PFC",
                        "The lossy RoCE preset in NVIDIA's Cumulus Linux 5.15 manual.",
                        R"(extends = "lossless"
                           qos.pfc = false
                           check.pfc_watchdog = false)")},
  };
  return profiles;
}

}  // namespace nictune
