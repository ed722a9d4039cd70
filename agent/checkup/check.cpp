#include "agent/checkup/check.h"

#include "agent/checkup/nccl_settings.h"
#include "agent/checkup/port_checks.h"
#include "agent/node/desired.h"
#include "knobs/base/ranges.h"
#include "profiles/library.h"

namespace nictune {
namespace {

Profile fabric_profile(const NodeAccess& node) {
  const Context& context = node.context;
  if (node.has_journal()) {
    const Journal& journal = *node.journal_if_any();
    BriefEntries entries(journal);
    EntryId newest = 0;
    for (const LastChange& last :
         journal.last_changes(Layer::desired, {Status::started, Status::failed, Status::stuck, Status::undone})) {
      if (last.change.setting->role != Role::qos || last.entry <= newest) continue;
      if (entries[last.entry].kind == Kind::apply) newest = last.entry;
    }
    Profile applied = entries[newest].details.value("profile", Json::object());
    if (applied.describes_fabric()) return applied;
  }
  Profile configured = context.config.profile.empty() ? Profile() : load_profile(context.root, context.config.profile);
  return configured.describes_fabric() ? configured : load_profile(context.root, "lossless");
}

Finding check_count(const NodeAccess& node, const Selection& selection) {
  const std::size_t cards = by_card(selection.ports).size();
  const std::string found = fmt::format("{}: {}", count_of(cards, "NIC"), fold_ports(selection.ports));
  const Strings mend{"lspci -d 15b3:"};
  if (const auto expected = node.context.devices.empty() ? node.context.config.expect_nics : std::nullopt) {
    return graded("nics", cards == *expected, found, count_of(*expected, "NIC"), mend);
  }
  if (const auto mismatch = count_mismatch(node, selection)) {
    return graded("nics", false, mismatch->cause, "as many as at the last apply", mend);
  }
  if (selection.named) return graded("nics", true, found, "those named", {});
  return graded("nics", cards == 8 ? std::optional(true) : std::nullopt, found,
                "8 NICs, unless expect_nics says otherwise",
                {fmt::format("sed -i '1i expect_nics = {}' /etc/nictune/config.toml", cards)});
}

Findings fold_over_ports(const std::vector<std::pair<Port, Findings>>& by_port) {
  Groups<std::string, Finding> lines_by_item;
  std::map<std::string, Strings> names;
  std::map<std::string, Strings> commands;
  const auto key_of = [](const Finding& line) { return to_text({line.item, line.grade, line.found, line.wanted}); };
  for (const auto& [port, findings] : by_port) {
    for (Finding line : findings) {
      names[key_of(line)].push_back(port.name);
      for (const std::string& command : std::exchange(line.mend, {})) {
        if (!includes(commands[key_of(line)], command)) commands[key_of(line)].push_back(command);
      }
      lines_by_item.add(line.item, line);
    }
  }
  Findings folded;
  for (const auto& [item, lines] : lines_by_item) {
    for (Finding line : lines) {
      line.where = names[key_of(line)].size() == by_port.size() ? "" : fold_names(names[key_of(line)]);
      line.mend = commands[key_of(line)];
      folded.push_back(line);
    }
  }
  return folded;
}

// Shows the worst of its items; if they all pass, the first `shown` of them.
Finding summary_line(const std::string& title, const Findings& findings, const Strings& items, std::size_t shown) {
  const Findings own = filtered(findings, [&](const Finding& line) { return includes(items, line.item); });
  if (own.empty()) return {title, Grade::unknown, "", "not checked"};
  const Grade worst = std::ranges::max(own, {}, &Finding::grade).grade;
  Strings parts;
  for (std::size_t i = 0; i < items.size(); ++i) {
    for (const Finding& line : own) {
      if (line.item != items[i] || line.grade != worst || (worst == Grade::pass && i >= shown)) continue;
      const std::string part =
          worst == Grade::pass ? line.found : line.item + (line.where.empty() ? "" : " on " + line.where);
      if (!includes(parts, part)) parts.push_back(part);
    }
  }
  return {title, worst, "", join(parts, "; ")};
}

Findings summary_of(const Findings& findings) {
  Finding version = summary_line("RoCE version", findings, {"gid", "link-layer"}, 1);
  if (version.grade == Grade::pass) version.found = "v2";
  return {version,
          summary_line("State", findings, {"link", "rate", "nics", "link-errors"}, 2),
          summary_line("PFC", findings, {"pfc", "switch-pfc", "switch-watchdog", "switch-mode"}, 1),
          summary_line("ECN", findings, {"ecn", "switch-ecn"}, 1),
          summary_line("DSCP", findings,
                       {"roce-dscp", "cnp-dscp", "trust", "cnp-marking", "nccl-tc", "forced-dscp", "switch-trust",
                        "switch-roce-dscp", "switch-cnp-dscp"},
                       2),
          summary_line("MTU and GID", findings, {"mtu", "gid", "switch-mtu"}, 2)};
}

std::vector<Chain> chains_of(const Root& root, const HostFacts& host, const Standard& standard,
                             const SwitchModel& model, const SwitchOptions& options) {
  return mapped(host_paths(root, host, standard.roce_dscp),
                [&](const HostPath& path) { return follow_chain(path, model, options); });
}

}  // namespace

CheckReport check_node(NodeAccess& node, const CheckRequest& request) {
  const Root& root = node.context.root;
  const Profile profile = request.profile ? *request.profile : fabric_profile(node);
  const Standard standard = standard_of(profile);
  const std::string mending_profile = !profile.describes_fabric() ? "lossless"
                                      : request.profile           ? request.profile_argument
                                                                  : profile.name;
  const Selection selection = node.context.select(node.present);
  const HostFacts host = read_host_facts(node, selection.ports);

  CheckReport report{.profile = profile.name, .findings = {check_count(node, selection)}};
  extend(report.findings, fold_over_ports(mapped(host.ports, [&](const PortFacts& facts) {
           Findings findings = check_link(facts, host, standard);
           if (facts.port.ethernet) {
             extend(findings, check_roce(root, facts, host, standard, "nictune apply " + shell_word(mending_profile)));
           }
           return std::pair(facts.port, findings);
         })));
  const Ports active = filtered(
      node.present, [&](const Port& port) { return port.owns_rdma_device() && link_state(root, port) == "ACTIVE"; });
  report.findings.push_back(check_nccl_devices(root, selection.ports, mapped(active, &Port::rdma)));
  const bool is_forced =
      std::ranges::all_of(host.ports, [](const PortFacts& facts) { return facts.forced_dscp || !facts.port.ethernet; });
  if (!is_forced) report.findings.push_back(check_nccl_class(root, standard.roce_dscp));

  if (request.switch_model) {
    SwitchOptions options = request.switch_options;
    options.line_rate_gbps = std::ranges::max(selection.ports, {}, &Port::rate_gbps).rate_gbps;
    extend(report.findings, check_switch(*request.switch_model, standard, options));
    report.chains = chains_of(root, host, standard, *request.switch_model, options);
  }
  report.summary = summary_of(report.findings);
  report.grade = std::ranges::max(report.findings, {}, &Finding::grade).grade;
  for (const Chain& chain : report.chains) {
    for (const ChainLink& link : chain.links) report.grade = std::max(report.grade, link.grade);
  }
  return report;
}

std::vector<Chain> follow_chains(NodeAccess& node, const SwitchModel& model, const SwitchOptions& options) {
  const HostFacts host = read_host_facts(node, node.context.select(node.present).ports);
  return chains_of(node.context.root, host, standard_of(fabric_profile(node)), model, options);
}

}  // namespace nictune
