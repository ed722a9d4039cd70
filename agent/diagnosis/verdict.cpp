#include "agent/diagnosis/verdict.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr std::size_t kMostPortNames = 6;
constexpr const char* kCheckSwitch = "nictune check --switch FILE";

std::optional<Judgement> from_problems(Verdict verdict, const Problems& problems) {
  if (problems.empty()) return std::nullopt;
  return Judgement{verdict, join(mapped(problems, &Problem::sentence), "; "), problems.front().next};
}

Problems faults_in(const Traffic& traffic) {
  Problems found;
  if (const Traffic infiniband = filtered(traffic, std::not_fn(&PortTraffic::ethernet)); !infiniband.empty()) {
    found.push_back({name_ports(infiniband), "the link is InfiniBand, which lists the DCQCN knobs and ignores them",
                     "nictune check"});
  }
  Strings meanings;
  for (const auto& [counter, kind] : fault_counters()) {
    const Traffic faulty =
        filtered(traffic, [&name = counter](const PortTraffic& port) { return port.faults.contains(name); });
    if (faulty.empty() || includes(meanings, kind.meaning)) continue;
    std::uint64_t count = 0;
    for (const PortTraffic& port : faulty) count += port.faults.at(counter);
    meanings.push_back(kind.meaning);
    found.push_back({name_ports(faulty), fmt::format("{} ({} rose by {})", kind.meaning, counter, count), kind.next});
  }
  return found;
}

std::optional<Judgement> judge_cnp_path(const Totals& totals, const Thresholds& limits) {
  const double sent = totals.cnps_sent_per_packet;
  if (sent >= limits.many_per_packet && totals.cnps_per_packet < sent * (1 - limits.cnp_loss)) {
    return Judgement{
        Verdict::not_dcqcn,
        fmt::format("{:.0f}% of the CNPs that these nodes sent never arrived: the fabric loses them, unless "
                    "the job has other nodes too",
                    100 * (1 - totals.cnps_per_packet / sent)),
        kCheckSwitch};
  }
  if (totals.marks_per_packet >= limits.many_per_packet && sent == 0) {
    return Judgement{Verdict::not_dcqcn, "packets arrive marked, but no node sends a CNP: ECN is off on the receivers",
                     "nictune fleet check -w NODES"};
  }
  return std::nullopt;
}

Judgement judge_congestion(const Totals& totals, const Clues& clues, const Thresholds& limits) {
  const bool many_marks = totals.marks_per_packet >= limits.many_per_packet;
  const bool many_cnps = totals.cnps_per_packet >= limits.many_per_packet;
  const bool loses = totals.loss_per_packet >= limits.loss_per_packet;
  const bool is_paused = totals.rx_paused >= limits.paused;
  const bool pauses_others = totals.tx_paused >= limits.paused;
  const bool quiet = !many_marks && !many_cnps;
  const auto& share = clues.performance;
  const std::string speed =
      fmt::format("throughput is {:.0f}% of what is expected", std::floor(share.value_or(0) * 100 + 1e-6));
  const std::string harm = loses && is_paused ? "pauses and loss" : loses ? "loss" : "pauses";

  if (share && *share >= limits.healthy - 1e-9 && !loses) {
    return {Verdict::healthy, speed + ", with no loss", "nictune status"};
  }
  if (const auto broken = clues.is_whole_job ? judge_cnp_path(totals, limits) : std::nullopt) return *broken;
  if (quiet && (is_paused || loses)) {
    return {Verdict::not_dcqcn, harm + ", but few marks and few CNPs: the switch is probably not marking",
            kCheckSwitch};
  }
  if (quiet && pauses_others) {
    return {
        Verdict::not_dcqcn,
        "these NICs send pauses, with few marks and few CNPs: the host is the bottleneck, or the switch is not marking",
        kCheckSwitch};
  }
  if (many_marks && many_cnps && (is_paused || loses)) {
    return {Verdict::under_reacting, "many marks and CNPs, yet " + harm + " too: senders do not slow down enough",
            "nictune trial --sweep rp_time_reset=600,1200 -- mpirun ... all_reduce_perf ..."};
  }
  if (!share) {
    return {Verdict::inconclusive, "the throughput is unknown: give --busbw and --expected-busbw, or --performance",
            kDiagnoseUnderLoad};
  }
  if (quiet) {
    return {Verdict::not_dcqcn,
            speed + ", with few marks and few CNPs: look at the topology, NCCL's algorithm and NCCL_IB_HCA",
            "nictune check"};
  }
  if (!many_marks || !many_cnps) {
    return {Verdict::inconclusive,
            std::string(many_marks ? "marks without CNPs" : "CNPs without marks") +
                ", which only the sums over all of a job's nodes can judge",
            "nictune fleet diagnose -w NODES"};
  }
  if (!pauses_others && *share < limits.slow - 1e-9) {
    return {Verdict::over_reacting,
            "many marks and CNPs, no loss and few pauses, yet " + speed + ": senders slow down too much",
            "nictune apply allreduce"};
  }
  return {Verdict::inconclusive,
          pauses_others ? "many marks and CNPs, but these NICs send pauses: the host may be the bottleneck"
                        : speed + ": neither healthy nor clearly slow",
          "nictune trial allreduce -- mpirun ... all_reduce_perf ..."};
}

}  // namespace

Problems counter_gaps(const Traffic& traffic, const Thresholds& limits) {
  const Traffic reset = filtered(traffic, [](const PortTraffic& port) { return !port.reset.empty(); });
  const Traffic blind = filtered(traffic, [&](const PortTraffic& port) {
    return !port.missing.empty() && (port.is_loaded(limits.loaded) || !port.tx_gbps || !port.rx_gbps);
  });
  if (!reset.empty()) {
    return {{name_ports(reset), reset.front().reset.front() + " was reset during the window", kDiagnoseUnderLoad}};
  }
  if (!blind.empty()) {
    return {{name_ports(blind), "a needed counter is missing: " + join(blind.front().missing),
             "nictune capture /tmp/nictune-capture"}};
  }
  return {};
}

Judgement judge(const Traffic& traffic, const Clues& clues, const Thresholds& limits) {
  Problems faults = faults_in(traffic);
  extend(faults, clues.other_causes);
  if (const auto judgement = from_problems(Verdict::not_dcqcn, faults)) return *judgement;
  if (const auto judgement = from_problems(Verdict::inconclusive, clues.spoilers)) return *judgement;
  if (const auto judgement = from_problems(Verdict::inconclusive, counter_gaps(traffic, limits))) return *judgement;
  const Totals totals = totals_of(traffic, limits.loaded);
  if (totals.loaded_ports == 0) {
    return {Verdict::inconclusive,
            fmt::format(
                "no port carried {:g}% of its line rate, and idle counters prove nothing. Diagnose while a job runs",
                limits.loaded * 100),
            kDiagnoseUnderLoad};
  }
  return judge_congestion(totals, clues, limits);
}

std::string name_ports(const Traffic& ports) {
  std::map<std::string, Strings> ports_by_node;
  for (const PortTraffic& port : ports) ports_by_node[port.node].push_back(port.port);
  std::map<std::string, Strings> nodes_by_ports;
  for (const auto& [node, names] : ports_by_node) nodes_by_ports[fold_names(names)].push_back(node);
  Strings parts;
  for (const auto& [names, nodes] : nodes_by_ports) {
    parts.push_back(nodes.front().empty() ? names : names + " of " + fold_names(nodes));
  }
  if (parts.size() > kMostPortNames) {
    parts.resize(kMostPortNames);
    parts.emplace_back("and more");
  }
  return join(parts);
}

std::string one_in(double per_packet) {
  return per_packet <= 0 ? "none" : fmt::format("1 in {:.0f}", std::max(1.0, 1 / per_packet));
}

}  // namespace nictune
