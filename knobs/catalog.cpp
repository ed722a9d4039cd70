#include "knobs/catalog.h"

#include <map>

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr Value k17Bits = 131071;

// Ranges are those of mstflint's parameter database; directions are reasoned from the DCQCN algorithm.
std::vector<SettingInfo> make_catalog() {
  using enum Unit;
  using enum Direction;
  // clang-format off
  std::vector<SettingInfo> rows{
    {"rp_time_reset", "RPG_TIME_RESET", microseconds, 0, k17Bits, 300, slower,
     "Time between rate increases while no CNP arrives."},
    {"rp_byte_reset", "RPG_BYTE_RESET", plain, 0, 32767, 32767, slower,
     "Data sent between rate increases while no CNP arrives; 0 turns this off and is slowest. Sources disagree on "
     "whether it counts bytes or 64-byte units, so the number is taken as it is.", true},
    {"rp_threshold", "RPG_THRESHOLD", plain, 0, 31, 1, slower,
     "Increase stages before a sender moves on to faster recovery."},
    {"rp_ai_rate", "RPG_AI_RATE", megabits, 0, k17Bits, 5, faster,
     "Step by which the target rate rises in additive increase.", true, {"DCQCN_RL_AI"}},
    {"rp_hai_rate", "RPG_HAI_RATE", megabits, 0, k17Bits, 50, faster,
     "Step by which the target rate rises in hyper increase.", true, {"DCQCN_RL_HAI"}},
    {"rp_max_rate", "RPG_MAX_RATE", megabits, 0, 0xfffffffe, 0, unclear,
     "Rate at which a flow is freed from its rate limiter; 0 is the line rate."},
    {"rp_min_rate", "RPG_MIN_RATE", megabits, 1, k17Bits, 1, faster,
     "Rate below which a flow is never cut.", true},
    {"rp_gd", "RPG_GD", plain, 0, 15, 11, faster,
     "Log2 of the divisor of each rate cut. NVIDIA uses 10 or 11."},
    {"rp_min_dec_fac", "RPG_MIN_DEC_FAC", percent, 1, 100, 50, faster,
     "Least share of its rate that a flow keeps after one cut; 100 turns cuts off."},
    {"rp_rate_to_set_on_first_cnp", "RATE_TO_SET_ON_FIRST_CNP", megabits, 0, k17Bits, 0, faster,
     "Rate of a flow after its first CNP; 0 is 85% of the line rate, or half on older cards.", true},
    {"rp_dce_tcp_g", "DCE_TCP_G", per_1024, 1, 1023, 1019, unclear,
     "Gain of alpha, the congestion estimate. Sources disagree on whether it weighs the old or the new alpha."},
    {"rp_dce_tcp_rtt", "DCE_TCP_RTT", microseconds, 1, k17Bits, 1, unclear,
     "Time between updates of alpha."},
    {"rp_rate_reduce_monitor_period", "RATE_REDUCE_MONITOR_PERIOD", microseconds, 1, k17Bits, 4, faster,
     "Least time between two rate cuts of one flow."},
    {"rp_initial_alpha_value", "INITIAL_ALPHA_VALUE", per_1024, 1, 1023, 1023, slower,
     "Alpha at a flow's first CNP."},
    {"rp_clamp_tgt_rate", "CLAMP_TGT_RATE", flag, 0, 1, 0, slower,
     "Every CNP lowers the target rate to the current rate."},
    {"rp_clamp_tgt_rate_ati", "CLAMP_TGT_RATE_AFTER_TIME_INC", flag, 0, 1, 1, slower,
     "A CNP also lowers the target rate when the last increase came from the timer."},
    {"np_min_time_between_cnps", "MIN_TIME_BETWEEN_CNPS", microseconds, 0, k17Bits, 4, faster,
     "Least time between two CNPs that this port sends.", false, {"DCQCN_NP_MIN_TIME_BETWEEN_CNPS"}},
    {"np_cnp_dscp", "CNP_DSCP", plain, 0, 63, 48, none,
     "DSCP of the CNPs that this port sends.", false, {"DCQCN_NP_CNP_DSCP"}},
    {"np_cnp_prio", "CNP_802P_PRIO", plain, 0, 7, 6, none,
     "802.1p priority of the CNPs that this port sends."},
    {"roce_cc_prio_mask", "ROCE_CC_PRIO_MASK", plain, 0, 255, 255, none,
     "One bit for each priority on which DCQCN runs. nictune never writes it: a failed write can corrupt it unseen.",
     false, {}, Role::reported},
    {.name = "roce_cc_legacy_dcqcn", .firmware_name = "ROCE_CC_LEGACY_DCQCN", .role = Role::card_mode},
    {.name = "np_cnp_prio_mode", .role = Role::companion},
    {.name = "mtu", .role = Role::qos},
  };
  // clang-format on
  for (int priority = 0; priority < 8; ++priority) {
    rows.push_back({.name = fmt::format("pfc_prio{}", priority), .role = Role::qos});
  }
  for (int code = 0; code < 64; ++code) rows.push_back({.name = fmt::format("dscp{}_prio", code), .role = Role::qos});
  return rows;
}

const std::vector<SettingInfo>& catalog() {
  static const std::vector<SettingInfo> rows = make_catalog();
  return rows;
}

}  // namespace

Setting Setting::named(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string_view, Setting> index;
    for (std::size_t row = 0; row < catalog().size(); ++row) index.emplace(catalog()[row].name, Setting(row));
    return index;
  }();
  if (const auto setting = lookup(by_name, name)) return *setting;
  throw std::invalid_argument(fmt::format("unknown setting {}", name));
}

Setting Setting::pfc(int priority) { return named(fmt::format("pfc_prio{}", priority)); }
Setting Setting::dscp(int code_point) { return named(fmt::format("dscp{}_prio", code_point)); }

const SettingInfo* Setting::operator->() const { return &catalog()[row_]; }

Settings settings_with(std::initializer_list<Role> roles) {
  Settings found;
  for (std::size_t row = 0; row < catalog().size(); ++row) {
    if (includes(roles, catalog()[row].role)) found.emplace(row);
  }
  return found;
}

Direction direction_of(Setting setting, Value before, Value after, double line_rate_gbps) {
  if (before == after) return Direction::none;
  if (setting->raising == Direction::none || setting->raising == Direction::unclear) return setting->raising;
  if (setting->name == "rp_min_dec_fac" && after == 100) return Direction::unclear;  // no cuts at all
  const auto in_effect = [&](Value value) {
    if (value == 0 && setting->name == "rp_byte_reset") return HUGE_VAL;
    if (value == 0 && setting->name == "rp_rate_to_set_on_first_cnp") return line_rate_gbps * 850;
    return static_cast<double>(value);
  };
  const bool raised = in_effect(after) > in_effect(before);
  return raised == (setting->raising == Direction::faster) ? Direction::faster : Direction::slower;
}

void to_json(Json& json, const Setting& setting) { json = setting->name; }
void from_json(const Json& json, Setting& setting) { setting = Setting::named(json.get_ref<const std::string&>()); }

}  // namespace nictune
