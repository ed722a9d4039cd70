#include "agent/fabric/chain.h"

#include <algorithm>

#include "agent/fabric/nvue_commands.h"
#include "agent/fabric/port_list.h"
#include "agent/fabric/switch_route.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr const char* kCheckHost = "nictune check";

ChainLink link_holds(std::string detail) { return {"", Grade::pass, std::move(detail), {}}; }
ChainLink link_breaks(std::string detail, Strings mend) {
  return {"", Grade::fail, std::move(detail), std::move(mend)};
}
ChainLink host_is_silent(std::string_view what) {
  return {"", Grade::unknown, fmt::format("the NIC's {} could not be read", what), {kCheckHost}};
}
ChainLink files_are_silent(std::string_view what, const char* source = kShowPortRoce) {
  return {"", Grade::unknown, fmt::format("the switch's files do not give {}", what), {source}};
}

// The way through one switch port. Unlike the checklist it has no standard: it follows what the NIC really sends.
struct PacketJourney {
  const HostPath& host;
  const SwitchPort& port;
  SwitchRoute data = route(host.roce_dscp);

  // A port that ignores DSCP goes by the VLAN tag, which nothing here shows.
  SwitchRoute route(std::optional<int> dscp) const {
    return port.mapping.trusts_dscp == true ? route_of_dscp(port, dscp) : SwitchRoute();
  }

  static ChainLink lost_track() { return {"", Grade::unknown, "depends on how the switch classifies the packet", {}}; }

  ChainLink send() const {
    if (!host.roce_dscp) return host_is_silent("RoCE DSCP");
    if (!host.roce_priority) return host_is_silent("RoCE priority");
    return link_holds(fmt::format("data leaves with DSCP {} on priority {}", *host.roce_dscp, *host.roce_priority));
  }

  ChainLink classify() const {
    const auto trusts = port.mapping.trusts_dscp;
    if (!trusts) return files_are_silent("its trust");
    if (!*trusts && host.trusts_dscp == false) {
      return {"", Grade::unknown, "NIC and switch both go by the VLAN tag, which nictune cannot follow", {kCheckHost}};
    }
    if (!*trusts) return link_breaks("the switch ignores DSCP", {nv_trust_dscp(port)});
    if (host.trusts_dscp == false) {
      return link_breaks("the switch goes by DSCP, but the NIC by the VLAN tag", {kCheckHost});
    }
    if (!host.roce_dscp) return host_is_silent("RoCE DSCP");
    if (!data.priority) {
      return files_are_silent(fmt::format("the priority of DSCP {}", *host.roce_dscp), kShowSwitchConfig);
    }
    const std::string found = fmt::format("DSCP {} goes to priority {}", *host.roce_dscp, *data.priority);
    if (!host.roce_priority) return host_is_silent("RoCE priority");
    if (host.roce_priority != data.priority) {
      return link_breaks(fmt::format("{} on the switch, but to {} on the NIC", found, *host.roce_priority),
                         {kCheckHost, nv_map_dscp(port, *host.roce_dscp, *host.roce_priority)});
    }
    if (!host.trusts_dscp) return host_is_silent("trust");
    if (!data.traffic_class) return files_are_silent(fmt::format("the class of priority {}", *data.priority));
    return link_holds(fmt::format("{}, class {}, {}", found, *data.traffic_class,
                                  describe_share(port.scheduler.of_class[*data.traffic_class])));
  }

  ChainLink forward() const {
    if (!host.mtu) return host_is_silent("MTU");
    if (!port.mtu) return files_are_silent("its MTU", kShowSwitchConfig);
    const std::string both = fmt::format("MTU {} on the NIC, {} on the switch", *host.mtu, *port.mtu);
    // However large the interface's MTU, a RoCE packet has at most 4096 bytes and its headers.
    constexpr int largest_roce_packet = 4192;
    if (*port.mtu >= std::min(*host.mtu, largest_roce_packet)) return link_holds(both);
    return link_breaks(both + ": full packets are dropped", {nv_set_mtu(*host.mtu)});
  }

  ChainLink pause() const {
    if (!data.priority) return lost_track();
    const int priority = *data.priority;
    const auto pauses = pauses_on(port, priority);
    if (!pauses) return files_are_silent(fmt::format("PFC for priority {}", priority));
    if (!*pauses && port.mode == RoceMode::lossless && host.pfc != true) {
      return link_breaks(fmt::format("the switch is lossless, but RoCE is on priority {}, which has no PFC", priority),
                         {kCheckHost});
    }
    if (!host.pfc) return host_is_silent("PFC");
    if (*host.pfc != *pauses) {
      return link_breaks(fmt::format("PFC for priority {} is on at the {} only", priority, *pauses ? "switch" : "NIC"),
                         *pauses ? Strings{kCheckHost} : nv_enable_pfc(port, priority));
    }
    const auto status = data.traffic_class ? lookup(port.watchdog_of_class, *data.traffic_class) : std::nullopt;
    if (status && status->deadlocked) {
      return link_breaks(fmt::format("class {} is in PFC deadlock", *data.traffic_class),
                         {"nv show interface PORT qos pfc-watchdog"});
    }
    return link_holds(*pauses ? fmt::format("PFC is on for priority {} at both ends", priority)
                              : "lossy: PFC is off at both ends");
  }

  ChainLink mark() const {
    if (!data.traffic_class) return lost_track();
    const int queue = *data.traffic_class;
    const ClassMarking& marking = port.ecn.of_class[queue];
    if (!marking.on) return files_are_silent(fmt::format("ECN for class {}", queue));
    if (!*marking.on) {
      return link_breaks(fmt::format("class {} has no ECN, so congestion is never marked", queue),
                         {nv_set_marking(port, queue, "ecn enable")});
    }
    if (marking.probability == 0) {
      return link_breaks(fmt::format("class {} marks with a probability of 0", queue),
                         {nv_set_marking(port, queue, "probability 100")});
    }
    return link_holds(fmt::format("class {} marks {}", queue, describe_marking(marking)));
  }

  ChainLink notify() const {
    if (host.ecn == false) return link_breaks("DCQCN is off for RoCE's priority, so marks get no CNP", {kCheckHost});
    if (!host.ecn) return host_is_silent("DCQCN state");
    if (!host.cnp_dscp) return host_is_silent("CNP DSCP");
    return link_holds(fmt::format("a mark is answered by a CNP with DSCP {}", *host.cnp_dscp));
  }

  ChainLink carry_back() const {
    if (!host.cnp_dscp) return host_is_silent("CNP DSCP");
    if (port.mapping.trusts_dscp != true) return lost_track();
    const SwitchRoute cnp = route(host.cnp_dscp);
    auto [grade, detail, mend] = judge_cnp_queueing(port, cnp, data);
    // Moving the whole priority would move the data, or all unmarked traffic, along with the CNPs.
    if (grade == Grade::fail && (cnp.priority == data.priority || cnp.priority == 0)) {
      const bool dscp_is_shared = host.cnp_dscp == host.roce_dscp || host.cnp_dscp == 0;
      mend = {dscp_is_shared ? "nictune apply --set np_cnp_dscp=48"
                             : nv_map_dscp(port, *host.cnp_dscp, data.priority == 6 ? 7 : 6)};
    }
    return {"", grade, fmt::format("DSCP {}: {}", *host.cnp_dscp, detail), std::move(mend)};
  }

  ChainLink slow_down() const {
    if (!host.ecn) return host_is_silent("DCQCN state");
    return *host.ecn ? link_holds("the CNP cuts the flow's rate")
                     : link_breaks("DCQCN is off for RoCE's priority, so CNPs are ignored", {kCheckHost});
  }
};

}  // namespace

Chain follow_chain(const HostPath& host, const SwitchModel& model, const SwitchOptions& options) {
  using Follow = ChainLink (PacketJourney::*)() const;
  const std::vector<std::pair<const char*, Follow>> steps = {
      {"send", &PacketJourney::send},         {"classify", &PacketJourney::classify},
      {"forward", &PacketJourney::forward},   {"pause", &PacketJourney::pause},
      {"mark", &PacketJourney::mark},         {"notify", &PacketJourney::notify},
      {"return", &PacketJourney::carry_back}, {"slow-down", &PacketJourney::slow_down}};
  const auto ports = ports_to_check(model, options);
  Chain chain{.where = host.where};
  for (const auto& [step, follow] : steps) {
    Groups<ChainLink, std::string> outcomes;
    for (const auto& [name, port] : ports) outcomes.add((PacketJourney{host, *port}.*follow)(), name);
    outcomes.put_largest_first();
    auto [link, names] =
        *std::ranges::max_element(outcomes, {}, [](const auto& outcome) { return outcome.first.grade; });
    link.step = step;
    link.mend = addressed_to(names, link.mend);
    if (outcomes.size() > 1) link.detail += fmt::format(" (on {})", fold_nvue_list(names));
    chain.links.push_back(std::move(link));
  }
  return chain;
}

}  // namespace nictune
