#include "agent/checkup/port_checks.h"
#include "knobs/base/ranges.h"
#include "knobs/flash.h"

namespace nictune {
namespace {

class RoceChecks {
 public:
  RoceChecks(const Root& root, const PortFacts& facts, const HostFacts& host, const Standard& standard,
             const std::string& apply_command)
      : root_(root), facts_(facts), port_(facts.port), host_(host), standard_(standard), apply_(apply_command) {}

  Findings run() const {
    Findings findings{mtu(),
                      trust(),
                      dscp("roce-dscp", standard_.roce_dscp, standard_.roce_priority),
                      dscp("cnp-dscp", standard_.cnp_dscp, standard_.cnp_priority),
                      cnp_marking(),
                      pfc(),
                      ets(),
                      dcbx(),
                      ecn(),
                      gid()};
    if (facts_.forced_dscp) {
      findings.push_back(graded("forced-dscp", facts_.forced_dscp == standard_.roce_dscp,
                                fmt::format("OFED's traffic_class forces DSCP {}", *facts_.forced_dscp),
                                fmt::format("DSCP {}", standard_.roce_dscp),
                                {fmt::format("echo {} > /sys/class/infiniband/{}/tc/1/traffic_class",
                                             standard_.roce_dscp * 4 + 2, port_.rdma)}));
    }
    return findings;
  }

 private:
  static Finding unknown(const std::string& item, const Obstacle& why, const std::string& wanted) {
    return graded(item, std::nullopt, why.cause, wanted, {why.next});
  }

  Finding unread(const std::string& item, Setting setting, const std::string& wanted) const {
    for (const Layer layer : {running_layer(setting), Layer::current}) {
      if (const auto why = lookup(host_.seen.unknown, {port_.id, layer, setting})) return unknown(item, *why, wanted);
    }
    return unknown(item, {"the driver's query failed", "dmesg | tail"}, wanted);
  }

  Finding mtu() const {
    const auto found = host_.qos(port_, Setting::named("mtu"));
    const std::string wanted = std::to_string(standard_.mtu);
    return found ? graded("mtu", found == standard_.mtu, std::to_string(*found), wanted, {apply_})
                 : unread("mtu", Setting::named("mtu"), wanted);
  }

  Finding trust() const {
    const auto trusts = host_.trusts_dscp(port_);
    return trusts ? graded("trust", trusts, *trusts ? "DSCP" : "PCP", "DSCP", {apply_})
                  : unread("trust", Setting::dscp(0), "DSCP");
  }

  Finding dscp(const std::string& item, int code, int priority) const {
    const auto describe = [&](Value to) {
      return to == kUnset ? fmt::format("no entry for DSCP {}", code) : fmt::format("DSCP {} on priority {}", code, to);
    };
    const auto found = host_.qos(port_, Setting::dscp(code));
    return found ? graded(item, found == priority, describe(*found), describe(priority), {apply_})
                 : unread(item, Setting::dscp(code), describe(priority));
  }

  Finding cnp_marking() const {
    const auto describe = [](Value code, Value priority) {
      return fmt::format("DSCP {}, priority {}", code, priority);
    };
    const std::string wanted = describe(standard_.cnp_dscp, standard_.cnp_priority);
    const auto code = host_.running(port_, "np_cnp_dscp");
    const auto priority = host_.running(port_, "np_cnp_prio");
    if (!code || !priority) return unread("cnp-marking", Setting::named(code ? "np_cnp_prio" : "np_cnp_dscp"), wanted);
    return graded("cnp-marking", describe(*code, *priority) == wanted, describe(*code, *priority), wanted, {apply_});
  }

  Finding pfc() const {
    const std::string wanted = fmt::format("{} for priority {}", standard_.pfc ? "on" : "off", standard_.roce_priority);
    std::vector<int> enabled;
    for (int priority = 0; priority < 8; ++priority) {
      const auto found = host_.qos(port_, Setting::pfc(priority));
      if (!found) return unread("pfc", Setting::pfc(priority), wanted);
      if (*found != 0) enabled.push_back(priority);
    }
    return graded("pfc", includes(enabled, standard_.roce_priority) == standard_.pfc,
                  enabled.empty() ? "off" : "on for priority " + join(enabled), wanted, {apply_});
  }

  Finding ets() const {
    const std::string wanted =
        (standard_.scheduler == Scheduler::any ? "strict or weighted" : name_of(standard_.scheduler)) +
        ", and CNPs not behind it";
    if (const auto* why = std::get_if<Obstacle>(&facts_.ets)) return unknown("ets", *why, wanted);
    try {
      const Json& shown = std::get<Json>(facts_.ets);
      const std::size_t roce = shown.at("prio_tc").at(static_cast<std::size_t>(standard_.roce_priority));
      const std::size_t cnp = shown.at("prio_tc").at(static_cast<std::size_t>(standard_.cnp_priority));
      const auto is_strict = [&](std::size_t group) { return shown.at("tc_tsa").at(group) == "strict"; };
      const bool has_weight = shown.at("tc_tsa").at(roce) == "ets";
      const int weight = shown.at("tc_bw").at(roce);
      const bool starves_cnps = is_strict(roce) && (!is_strict(cnp) || cnp <= roce);
      const bool fits =
          standard_.scheduler == Scheduler::any || is_strict(roce) == (standard_.scheduler == Scheduler::strict);
      const bool wants_strict = standard_.scheduler == Scheduler::strict;
      return graded(
          "ets", fits && !starves_cnps && !(has_weight && weight == 0),
          fmt::format("class {} is {}{}", roce,
                      is_strict(roce) ? "strict"
                      : has_weight    ? fmt::format("weighted, {}%", weight)
                                      : "weighted by the vendor's default",
                      starves_cnps ? ", and CNPs wait behind it" : ""),
          wanted,
          {fmt::format("dcb ets set dev {} prio-tc all:0 {}:3 {}:6 tc-tsa all:ets 3:{} 6:strict tc-bw all:0 {}",
                       port_.netdev, standard_.roce_priority, standard_.cnp_priority, wants_strict ? "strict" : "ets",
                       wants_strict ? "0:100" : "0:50 3:50")});
    } catch (const Json::exception&) {
      return unknown("ets", {"dcb ets printed JSON of an unknown form", "dcb -V"}, wanted);
    }
  }

  Finding dcbx() const {
    const std::string wanted = "the host, with nothing to overwrite its settings";
    if (const auto* why = std::get_if<Obstacle>(&facts_.dcbx)) return unknown("dcbx", *why, wanted);
    if (host_.runs_lldpad) return graded("dcbx", false, "lldpad", wanted, {"systemctl disable --now lldpad"});
    const bool by_host = std::get<Json>(facts_.dcbx).value("host", Json()) == true;
    return graded("dcbx", by_host, by_host ? "the host" : "firmware", wanted,
                  {fmt::format("dcb dcbx set dev {} host ieee", port_.netdev)});
  }

  Finding ecn() const {
    const int priority = standard_.roce_priority;
    const std::string wanted = fmt::format("on for priority {}", priority);
    const Setting mask = Setting::named("roce_cc_prio_mask");
    const auto enabled = ecn_enabled(root_, host_, port_, priority);
    if (!enabled) return unread("ecn", mask, wanted);
    const bool has_live_switch = path_exists(netdev_folder(root_, port_) / "ecn");
    return graded("ecn", enabled, fmt::format("{} for priority {}", *enabled ? "on" : "off", priority), wanted,
                  {has_live_switch
                       ? fmt::format("echo 1 | tee /sys/class/net/{}/ecn/roce_[nr]p/enable/{}", port_.netdev, priority)
                       : fmt::format("{} -d {} set {}=255  # and reboot", flash_tool_name(root_), port_.pci,
                                     parameter_name(mask, port_))});
  }

  Finding gid() const {
    if (!facts_.gid_types) {
      return unknown("gid", {"the GID table cannot be read", "ibv_devinfo -v -d " + port_.rdma}, "RoCE v2");
    }
    const auto found =
        std::ranges::find_if(*facts_.gid_types, [](const std::string& type) { return type.ends_with("RoCE v2"); });
    const bool has_one = found != facts_.gid_types->end();
    return graded("gid", has_one, has_one ? *found : "no RoCE v2 GID", "RoCE v2",
                  {"ip address add ADDRESS/PREFIX dev " + port_.netdev});
  }

  const Root& root_;
  const PortFacts& facts_;
  const Port& port_;
  const HostFacts& host_;
  const Standard& standard_;
  const std::string& apply_;
};

}  // namespace

Findings check_roce(const Root& root, const PortFacts& facts, const HostFacts& host, const Standard& standard,
                    const std::string& apply_command) {
  return RoceChecks(root, facts, host, standard, apply_command).run();
}

}  // namespace nictune
