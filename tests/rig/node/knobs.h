// The DCQCN knobs as firmware and the two drivers name them. The product keeps its own table, so that each checks the
// other.
#pragma once
#include <array>
#include <cstdint>
#include <string_view>

namespace rig {

struct Knob {
  std::string_view parameter;
  uint32_t factory;
  std::string_view debugfs;
  std::string_view ofed;
};

inline constexpr auto knobs = std::to_array<Knob>({
    {"CLAMP_TGT_RATE", 0, "rp_clamp_tgt_rate", "roce_rp/clamp_tgt_rate"},
    {"CLAMP_TGT_RATE_AFTER_TIME_INC", 1, "rp_clamp_tgt_rate_ati", "roce_rp/clamp_tgt_rate_after_time_inc"},
    {"RPG_TIME_RESET", 300, "rp_time_reset", "roce_rp/rpg_time_reset"},
    {"RPG_BYTE_RESET", 32767, "rp_byte_reset", "roce_rp/rpg_byte_reset"},
    {"RPG_THRESHOLD", 1, "rp_threshold", "roce_rp/rpg_threshold"},
    {"RPG_MAX_RATE", 0, "rp_max_rate", "roce_rp/rpg_max_rate"},
    {"RPG_AI_RATE", 5, "rp_ai_rate", "roce_rp/rpg_ai_rate"},
    {"RPG_HAI_RATE", 50, "rp_hai_rate", "roce_rp/rpg_hai_rate"},
    {"RPG_GD", 11, "rp_gd", "roce_rp/rpg_gd"},
    {"RPG_MIN_DEC_FAC", 50, "rp_min_dec_fac", "roce_rp/rpg_min_dec_fac"},
    {"RPG_MIN_RATE", 1, "rp_min_rate", "roce_rp/rpg_min_rate"},
    {"RATE_TO_SET_ON_FIRST_CNP", 0, "rp_rate_to_set_on_first_cnp", "roce_rp/rate_to_set_on_first_cnp"},
    {"DCE_TCP_G", 1019, "rp_dce_tcp_g", "roce_rp/dce_tcp_g"},
    {"DCE_TCP_RTT", 1, "rp_dce_tcp_rtt", "roce_rp/dce_tcp_rtt"},
    {"RATE_REDUCE_MONITOR_PERIOD", 4, "rp_rate_reduce_monitor_period", "roce_rp/rate_reduce_monitor_period"},
    {"INITIAL_ALPHA_VALUE", 1023, "rp_initial_alpha_value", "roce_rp/initial_alpha_value"},
    {"MIN_TIME_BETWEEN_CNPS", 4, "np_min_time_between_cnps", "roce_np/min_time_between_cnps"},
    {"CNP_DSCP", 48, "np_cnp_dscp", "roce_np/cnp_dscp"},
    {"CNP_802P_PRIO", 6, "np_cnp_prio", "roce_np/cnp_802p_prio"},
});

}  // namespace rig
