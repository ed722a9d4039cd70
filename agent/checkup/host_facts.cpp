#include "agent/checkup/host_facts.h"

#include <future>

#include "agent/checkup/nccl_settings.h"
#include "knobs/base/parallel.h"
#include "knobs/base/ranges.h"
#include "knobs/live.h"
#include "knobs/qos.h"

namespace nictune {
namespace {

std::optional<Strings> read_gid_types(const Path& folder) {
  const Strings indexes = list_folder(folder / "gids");
  const Folder gids(folder / "gids");
  Strings types;
  std::ptrdiff_t ipv4_count = 0;
  for (const std::string& index : indexes) {
    const std::string gid = gids.read(index).value_or("");
    if (gid.find_first_not_of("0:") == std::string::npos) continue;
    const auto type = read_trimmed(folder / "gid_attrs/types" / index);
    if (!type) return std::nullopt;
    const bool is_ipv4 = gid.starts_with("0000:0000:0000:0000:0000:ffff:");
    types.insert(is_ipv4 ? types.begin() + ipv4_count++ : types.end(), fmt::format("index {}: {}", index, *type));
  }
  return indexes.empty() ? std::nullopt : std::optional(types);
}

std::optional<int> read_forced_dscp(const Root& root, const Port& port) {
  constexpr std::string_view label = "Global tclass=";
  const std::string text = read_trimmed(root / "sys/class/infiniband" / port.rdma / "tc/1/traffic_class").value_or("");
  const auto value = text.starts_with(label)
                         ? parse_number<int>(text.substr(label.size(), text.find('\n') - label.size()))
                         : std::nullopt;
  return value && *value >= 0 ? std::optional(*value / 4) : std::nullopt;
}

PortFacts read_port_facts(const Tools& tools, const Port& port) {
  const Path folder = rdma_port_folder(tools.root, port);
  PortFacts facts{.port = port,
                  .state = link_state(tools.root, port),
                  .has_subnet_manager = read_trimmed(folder / "sm_lid").value_or("0x0") != "0x0",
                  .counters = read_counters(tools, port)};
  if (!port.ethernet) return facts;
  facts.gid_types = read_gid_types(folder);
  facts.ets = read_dcb(tools, port, "ets");
  facts.dcbx = read_dcb(tools, port, "dcbx");
  facts.forced_dscp = read_forced_dscp(tools.root, port);
  return facts;
}

std::optional<int> narrowed(std::optional<Value> value) {
  return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

}  // namespace

std::optional<std::string> link_state(const Root& root, const Port& port) {
  if (!port.owns_rdma_device()) {  // a bond's device is active while any member is
    const auto state = read_trimmed(netdev_folder(root, port) / "operstate");
    return state ? std::optional<std::string>(*state == "up" ? "ACTIVE" : "DOWN") : std::nullopt;
  }
  const auto state = read_trimmed(rdma_port_folder(root, port) / "state");
  return state ? std::optional(state->substr(state->find(' ') + 1)) : std::nullopt;
}

std::optional<Value> HostFacts::qos(const Port& port, Setting setting) const {
  return lookup(seen.values, {port.id, Layer::qos, setting});
}

std::optional<Value> HostFacts::running(const Port& port, std::string_view knob) const {
  const Slot slot{port.id, Layer::live, Setting::named(knob)};
  if (seen.unknown.contains(slot)) return std::nullopt;
  return lookup(seen.values, seen.values.contains(slot) ? slot : slot.in(Layer::current));
}

std::optional<bool> HostFacts::trusts_dscp(const Port& port) const {
  for (int code = 0; code < 64; ++code) {
    const auto priority = qos(port, Setting::dscp(code));
    if (priority != kUnset) return priority ? std::optional(true) : std::nullopt;
  }
  return false;
}

HostFacts read_host_facts(NodeAccess& node, const Ports& ports) {
  Query query{.flash = settings_with({Role::reported}),
              .running = settings_with({Role::qos}),
              .columns = Columns::all,
              .current_if_no_live = true};
  query.running.insert({Setting::named("np_cnp_dscp"), Setting::named("np_cnp_prio")});
  auto others = std::async(std::launch::async, [&] {
    return in_parallel(ports, [&](const Port& port) { return read_port_facts(node.tools, port); });
  });
  HostFacts host{.seen = node.observe(filtered(ports, &Port::ethernet), query),
                 .runs_lldpad = !node.context.root.running_among({"lldpad"}).empty()};
  host.ports = others.get();
  return host;
}

std::optional<bool> ecn_enabled(const Root& root, const HostFacts& host, const Port& port, int priority) {
  if (path_exists(netdev_folder(root, port) / "ecn")) return live_ecn_enabled(root, port, priority);
  const auto mask = host.running(port, "roce_cc_prio_mask");
  return mask ? std::optional(((*mask >> priority) & 1) != 0) : std::nullopt;
}

std::vector<HostPath> host_paths(const Root& root, const HostFacts& host, int assumed_dscp) {
  const int job_dscp = nccl_dscp(root).value_or(assumed_dscp);
  Groups<HostPath, Port> alike;
  for (const PortFacts& facts : host.ports) {
    const Port& port = facts.port;
    if (!port.ethernet) continue;
    HostPath path{.roce_dscp = facts.forced_dscp.value_or(job_dscp),
                  .cnp_dscp = narrowed(host.running(port, "np_cnp_dscp")),
                  .mtu = narrowed(host.qos(port, Setting::named("mtu"))),
                  .trusts_dscp = host.trusts_dscp(port)};
    if (const auto entry = narrowed(host.qos(port, Setting::dscp(*path.roce_dscp)))) {
      const int priority = std::clamp(*entry, 0, 7);  // with no entry, priority 0
      path.roce_priority = priority;
      if (const auto pfc = host.qos(port, Setting::pfc(priority))) path.pfc = *pfc != 0;
      path.ecn = ecn_enabled(root, host, port, priority);
    }
    alike.add(path, port);
  }
  std::vector<HostPath> paths;
  for (const auto& [path, ports] : alike) paths.emplace_back(path).where = fold_ports(ports);
  return paths;
}

}  // namespace nictune
