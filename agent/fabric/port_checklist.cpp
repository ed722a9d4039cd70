#include "agent/fabric/port_checklist.h"

#include "agent/fabric/nvue_commands.h"
#include "agent/fabric/switch_route.h"

namespace nictune {
namespace {

// A line starts as unknown, with the command whose output would settle it.
struct ChecklistLine : Finding {
  ChecklistLine(const char* name, std::string wanted_text, std::string source = kShowSwitchConfig)
      : Finding{name, Grade::unknown, "", "", std::move(wanted_text), {std::move(source)}} {}

  Finding judged(bool good, std::string text, Strings commands) const {
    return {item,   good ? Grade::pass : Grade::fail,      "", std::move(text),
            wanted, good ? Strings() : std::move(commands)};
  }
  Finding undecided(std::string text = "not in the files") const {
    return {item, Grade::unknown, "", std::move(text), wanted, mend};
  }
};

// Each line judges the priority and class that the standard names, so that one fault fails one line.
struct PortChecklist {
  const SwitchModel& model;
  const SwitchPort& port;
  const Standard& standard;
  SwitchRoute roce = route_of_priority(port, standard.roce_priority);

  Finding mode() const {
    const ChecklistLine line("switch-mode", standard.pfc ? "lossless" : "lossy", "nv show qos roce");
    if (!port.mode) return line.undecided();
    Strings mend = {"nv set qos roce mode " + line.wanted};
    if (port.mode == RoceMode::off) {
      mend.insert(mend.begin(), nv_turn_on(model, "qos roce"));
      return line.judged(false, "RoCE is not configured", mend);
    }
    const std::string found = port.mode == RoceMode::lossless ? "lossless" : "lossy";
    return line.judged(found == line.wanted, found, mend);
  }

  Finding mtu() const {
    const ChecklistLine line("switch-mtu", fmt::format("at least {}", standard.mtu));
    if (!port.mtu) return line.undecided();
    return line.judged(*port.mtu >= standard.mtu, std::to_string(*port.mtu), {nv_set_mtu(standard.mtu)});
  }

  Finding trust() const {
    const ChecklistLine line("switch-trust", "trusts DSCP");
    const auto trusts = port.mapping.trusts_dscp;
    if (!trusts) return line.undecided();
    return line.judged(*trusts, *trusts ? "trusts DSCP" : "ignores DSCP", {nv_trust_dscp(port)});
  }

  Finding dscp_map(const char* item, int dscp, int priority) const {
    const auto text = [&](int to) { return fmt::format("DSCP {} to priority {}", dscp, to); };
    const ChecklistLine line(item, text(priority));
    const auto found = route_of_dscp(port, dscp).priority;
    if (!found) return line.undecided();
    return line.judged(*found == priority, text(*found), {nv_map_dscp(port, dscp, priority)});
  }

  Finding scheduler() const {
    const bool any = standard.scheduler == Scheduler::any;
    const ChecklistLine line("switch-scheduler",
                             "a RoCE class, " + (any ? "strict or weighted" : name_of(standard.scheduler)));
    if (!roce.traffic_class) return line.undecided();
    const int queue = *roce.traffic_class;
    if (queue == 0 && standard.roce_priority != 0) {
      return line.judged(false, "RoCE shares the default class 0",
                         {nv_map_priority(standard.roce_priority, standard.roce_priority)});
    }
    const ClassShare& share = port.scheduler.of_class[queue];
    const std::string found = fmt::format("class {}, {}", queue, describe_share(share));
    if (!share.strict) return line.undecided(found);
    const bool wants_strict = standard.scheduler == Scheduler::strict;
    const bool starved = !*share.strict && share.percent == 0;
    return line.judged(!starved && (any || *share.strict == wants_strict), found,
                       nv_schedule(port, queue, wants_strict));
  }

  Finding cnp_class() const {
    auto [grade, detail, mend] = judge_cnp_queueing(port, route_of_priority(port, standard.cnp_priority), roce);
    return {"switch-cnp-class", grade, "", std::move(detail), "a class of their own, not behind RoCE", std::move(mend)};
  }

  Finding pfc() const {
    const int priority = standard.roce_priority;
    const auto text = [&](bool on) { return fmt::format("{} for priority {}", on ? "on" : "off", priority); };
    const ChecklistLine line("switch-pfc", text(standard.pfc), kShowPortRoce);
    if (!roce.priority) return line.undecided();
    const auto listed = port.pfc.on_priority[priority];
    const auto pauses = pauses_on(port, priority);
    if (!pauses) return line.undecided();
    const bool one_way = listed == true && port.pfc.sends != port.pfc.obeys;
    const std::string found =
        !one_way ? text(*pauses) : text(true) + (port.pfc.sends == false ? ", but tx is off" : ", but rx is off");
    if (standard.pfc) return line.judged(*pauses, found, nv_enable_pfc(port, priority));
    const bool from_preset = port.mode == RoceMode::lossless && port.pfc.name == kGlobalQosProfile;
    return line.judged(!*pauses && !one_way, found,
                       {from_preset ? "nv set qos roce mode lossy"
                                    : fmt::format("nv unset qos pfc {} switch-priority {}",
                                                  shell_word(printable(port.pfc.name)), priority)});
  }

  Finding watchdog() const {
    const ChecklistLine line("switch-watchdog", "on", "nv show interface PORT qos pfc-watchdog");
    if (!port.watchdog) return line.undecided();
    return line.judged(*port.watchdog, *port.watchdog ? "on" : "off",
                       {"nv set interface PORTS qos pfc-watchdog state enable"});
  }

  Finding ecn() const {
    const ClassMarking wanted{true, EcnThreshold::exactly(standard.ecn_min_bytes),
                              EcnThreshold::exactly(standard.ecn_max_bytes), standard.ecn_probability};
    const ChecklistLine line("switch-ecn", describe_marking(wanted), kShowPortRoce);
    if (!roce.traffic_class || !port.ecn.of_class[*roce.traffic_class].on) return line.undecided();
    const int queue = *roce.traffic_class;
    const auto& [on, min, max, probability] = port.ecn.of_class[queue];
    const std::string found =
        fmt::format("class {}: {}", queue, *on ? describe_marking(port.ecn.of_class[queue]) : "off");

    Strings mend;
    bool differs = !*on;
    const auto compare = [&](bool known, bool right, const std::string& setting) {
      differs |= known && !right;
      if (!right) mend.push_back(nv_set_marking(port, queue, setting));
    };
    compare(true, *on, "ecn enable");
    compare(min.has_value(), min && min->may_be(standard.ecn_min_bytes),
            fmt::format("min-threshold {}", standard.ecn_min_bytes));
    compare(max.has_value(), max && max->may_be(standard.ecn_max_bytes),
            fmt::format("max-threshold {}", standard.ecn_max_bytes));
    compare(probability.has_value(), probability == standard.ecn_probability,
            fmt::format("probability {}", standard.ecn_probability));
    return differs || mend.empty() ? line.judged(!differs, found, mend) : line.undecided(found);
  }

  // A queue that marks every packet before it holds one round trip's data runs dry after each cut, and idles the link.
  Finding ecn_against_delay(double rtt_seconds, double gbps) const {
    const ChecklistLine line("switch-ecn-bdp", "a maximum threshold of at least one bandwidth-delay product",
                             kShowPortRoce);
    const double product = std::round(gbps * 1e9 / 8 * rtt_seconds);
    if (!(product >= 1)) {
      return {line.item,   Grade::unknown,    "", "the line rate or the round trip is unknown",
              line.wanted, {"nictune status"}};
    }
    const std::string found = fmt::format("{:g} Gb/s x {:g} us is {:.0f} B", gbps, rtt_seconds * 1e6, product);
    if (!roce.traffic_class) return line.undecided(found);
    const auto& [on, min, max, probability] = port.ecn.of_class[*roce.traffic_class];
    if (on != true || !min || !max) return line.undecided(found + "; no thresholds are known to be in force");
    const auto multiple = [&](const EcnThreshold& threshold) {
      return static_cast<double>(threshold.most_bytes) / product;
    };
    return line.judged(
        multiple(*max) >= 1,
        fmt::format("{}; ECN marks from {:.2f} to {:.2f} times that", found, multiple(*min), multiple(*max)),
        {nv_set_marking(port, *roce.traffic_class, fmt::format("max-threshold {:.0f}", product))});
  }

  Finding deadlock() const {
    const ChecklistLine line("switch-deadlock", "no class in deadlock");
    std::vector<int> stuck;
    std::uint64_t past = 0;
    for (const auto& [queue, status] : port.watchdog_of_class) {
      if (status.deadlocked) stuck.push_back(queue);
      past += status.deadlocks;
    }
    const std::string now = stuck.empty() ? "none now" : "class " + join(stuck) + " in deadlock";
    return line.judged(stuck.empty(), fmt::format("{}; {} counted", now, count_of(past, "deadlock")),
                       {"nv show interface PORT qos roce counters", "nictune diagnose"});
  }

  // A lossy fabric may drop data, but no fabric should drop CNPs.
  Finding discards() const {
    const char* show = "nv show interface PORT qos roce counters";
    const ChecklistLine line("switch-discards", standard.pfc ? "no RoCE or CNP discards" : "no CNP discards", show);
    const auto& [marked, rx, tx, cnps] = *port.counters;
    const auto text = [](const auto& count) { return count ? std::to_string(*count) : "?"; };
    const std::string found =
        fmt::format("RoCE {} in and {} out, CNPs {}; {} ECN marks", text(rx), text(tx), text(cnps), text(marked));
    const bool dropped = cnps > 0U || (standard.pfc && (rx > 0U || tx > 0U));
    if (!dropped && (!cnps || (standard.pfc && (!rx || !tx)))) return line.undecided(found);
    return line.judged(!dropped, found, {"nv action clear interface PORT qos roce counters", show});
  }
};

}  // namespace

Findings check_switch_port(const SwitchModel& model, const SwitchPort& port, const Standard& standard,
                           const SwitchOptions& options) {
  const PortChecklist list{model, port, standard};
  Findings findings = {list.mode(),
                       list.mtu(),
                       list.trust(),
                       list.dscp_map("switch-roce-dscp", standard.roce_dscp, standard.roce_priority),
                       list.dscp_map("switch-cnp-dscp", standard.cnp_dscp, standard.cnp_priority),
                       list.scheduler(),
                       list.cnp_class(),
                       list.pfc(),
                       list.ecn()};
  if (standard.pfc && standard.pfc_watchdog) findings.push_back(list.watchdog());
  if (options.rtt_seconds) findings.push_back(list.ecn_against_delay(*options.rtt_seconds, options.line_rate_gbps));
  if (!port.watchdog_of_class.empty()) findings.push_back(list.deadlock());
  if (port.counters) findings.push_back(list.discards());
  return findings;
}

}  // namespace nictune
