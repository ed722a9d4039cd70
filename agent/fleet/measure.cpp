#include "agent/fleet/measure.h"

#include <unistd.h>

#include "agent/diagnosis/outliers.h"
#include "agent/fleet/next_command.h"
#include "knobs/base/ranges.h"
#include "knobs/process/interrupt.h"

namespace nictune {
namespace {

constexpr Seconds kLeastLead{0.5};
constexpr Seconds kClockTolerance{1};
constexpr Seconds kLongestBenchmark{24 * 3600};
constexpr int kMostStarts = 3;

// Folds the same problem on many nodes into one.
class FleetProblems {
 public:
  void add(const std::string& node, const Problems& problems) {
    for (const Problem& problem : problems) nodes_[{problem.sentence(), problem.next}].push_back(node);
  }

  void add_failure(const NodeReply& reply) {
    add(reply.node, {{"", reply.answered ? reply.cause : "no reply, so the sums are incomplete", "nictune status"}});
  }

  Problems folded() const {
    return mapped(nodes_, [](const auto& item) {
      const auto& [sentence, next] = item.first;
      return Problem{fold_names(item.second), sentence, advice_for_fleet(next, item.second).value_or(next)};
    });
  }

 private:
  std::map<std::pair<std::string, std::string>, Strings> nodes_;
};

// Returns the nodes that took the step.
Strings ask_or_spoil(const Fleet& fleet, const Strings& nodes, const std::string& step, const Json& arguments,
                     FleetProblems& spoilers, const ReplyHandler& handle = {}) {
  Strings done;
  fleet.ask(nodes, step, arguments, [&](const NodeReply& reply) {
    if (!reply.succeeded()) {
      spoilers.add_failure(reply);
      return;
    }
    if (handle) handle(reply);
    done.push_back(reply.node);
  });
  return done;
}

FleetSample collect_samples(const Fleet& fleet, const Strings& nodes, FleetProblems& spoilers) {
  FleetSample result;
  FleetProblems other_causes;
  ask_or_spoil(fleet, nodes, "collect", Json::object(), spoilers, [&](const NodeReply& reply) {
    Sample sample = reply.data;
    const bool can_tell =
        std::ranges::all_of(sample.traffic, [](const PortTraffic& port) { return port.tx_gbps && port.rx_gbps; });
    if (can_tell && nodes.size() > 1 &&
        totals_of(sample.traffic, fleet.context.config.thresholds.loaded).loaded_ports == 0) {
      result.idle.push_back(reply.node);
      return;
    }
    for (PortTraffic& port : sample.traffic) port.node = reply.node;
    for (const Port& port : sample.ports) result.port_models.insert(port_model(port, sample.running));
    extend(result.whole.traffic, sample.traffic);
    result.whole.window = std::max(result.whole.window, sample.window);
    extend(result.whole.notes,
           filtered(sample.notes, [&](const std::string& note) { return !includes(result.whole.notes, note); }));
    spoilers.add(reply.node, sample.clues.spoilers);
    other_causes.add(reply.node, sample.clues.other_causes);
  });
  result.whole.clues = {.other_causes = other_causes.folded(), .spoilers = spoilers.folded()};
  return result;
}

// The window starts at one time on all nodes, far enough ahead for the last of them to have heard of it.
FleetSample sample_window(const Fleet& fleet, const Strings& nodes, Seconds window, Seconds lead,
                          const Json& clock_offsets, FleetProblems& spoilers) {
  for (int attempt = 1;; ++attempt, lead *= 3) {
    const Seconds start = wall_clock() + lead;
    FleetProblems failures = spoilers;
    bool any_late = false;
    const Strings sampling = ask_or_spoil(
        fleet, nodes, "start-sampling", {{"start_at", start}, {"window", window}, {"clock_offsets", clock_offsets}},
        failures, [&](const NodeReply& reply) { any_late |= reply.data.at("late").get<bool>(); });
    if (any_late && attempt < kMostStarts) continue;
    if (any_late) {
      throw Error(Exit::failed, "some nodes heard of the window only after it had begun",
                  fleet_command("status", nodes));
    }
    fleet.context.progress(
        fmt::format("sampling {} for {}", count_of(sampling.size(), "node"), format_duration(window)));
    sleep_unless_interrupted(start + window - wall_clock());
    return collect_samples(fleet, sampling, failures);
  }
}

FleetSample sample_fleet(const Fleet& fleet, const Strings& nodes, const DiagnoseRequest& request) {
  const auto nccl = runs_alongside(request) ? std::nullopt : benchmark_result(request, -1);
  FleetProblems spoilers;
  Json clock_offsets = Json::object();
  const Seconds asked_at = wall_clock();
  const Strings prepared =
      ask_or_spoil(fleet, nodes, "prepare-sampling", Json::object(), spoilers, [&](const NodeReply& reply) {
        const Seconds offset = reply.data.at("clock").get<Seconds>() - wall_clock();
        if (std::chrono::abs(offset) > kClockTolerance) {
          clock_offsets[reply.data.at("boot_id").get<std::string>()] = offset;
        }
      });
  if (runs_alongside(request)) {
    FleetSample sample = sample_during_benchmark(fleet, prepared, request, STDERR_FILENO, kLongestBenchmark);
    extend(sample.whole.clues.spoilers, spoilers.folded());
    return sample;
  }
  FleetSample sample =
      sample_window(fleet, prepared, request.window, kLeastLead + (wall_clock() - asked_at), clock_offsets, spoilers);
  sample.nccl = nccl;
  return sample;
}

}  // namespace

FleetSample sample_during_benchmark(const Fleet& fleet, const Strings& nodes, const DiagnoseRequest& request, int echo,
                                    Seconds limit, std::optional<Seconds> lease) {
  FleetProblems spoilers;
  const Strings sampling =
      ask_or_spoil(fleet, nodes, "start-sampling", {{"limit", limit + fleet.context.config.fleet_timeout}}, spoilers);
  std::optional<NcclResult> nccl;
  try {
    std::optional<LeaseKeeper> keeper;  // only here: a step on this very node forks, which allows no other thread
    if (lease) keeper.emplace(fleet, sampling, *lease);
    nccl = benchmark_result(request, echo, limit);
  } catch (const Error&) {
    collect_samples(fleet, sampling, spoilers);  // stops the samplers
    throw;
  }
  FleetSample sample = collect_samples(fleet, sampling, spoilers);
  sample.nccl = nccl;
  return sample;
}

void to_json(Json& json, const FleetDiagnosis& result) {
  json = result.diagnosis;
  json.update({{"nodes", result.nodes},
               {"idle", result.idle},
               {"cnps_sent_per_second", result.cnps_sent_per_second},
               {"cnps_handled_per_second", result.cnps_handled_per_second},
               {"outliers", result.outliers}});
}

FleetDiagnosis diagnose_fleet(const Fleet& fleet, const Strings& nodes, const DiagnoseRequest& request) {
  const Context& context = fleet.context;
  const Thresholds& limits = context.config.thresholds;
  Journal journal = context.open_journal(head_journal_path(context));
  FleetSample sample = sample_fleet(fleet, nodes, request);
  sample.whole.clues.is_whole_job = true;
  FleetDiagnosis result{conclude_diagnosis(context.config, request, sample.nccl, std::move(sample.whole)), nodes.size(),
                        fold_names(sample.idle)};
  Diagnosis& diagnosis = result.diagnosis;
  diagnosis.run = fleet.run;
  diagnosis.next = diagnosis.verdict == Verdict::over_reacting
                       ? fleet_command("apply allreduce", nodes) + " --evidence " + fleet.run
                       : advice_for_fleet(diagnosis.next, nodes).value_or(diagnosis.next);
  for (const PortTraffic& port : diagnosis.ports) {
    result.cnps_sent_per_second += port.cnps_sent.value_or(0);
    result.cnps_handled_per_second += port.cnps_handled.value_or(0);
  }
  result.outliers = find_outliers(diagnosis.ports, limits);
  diagnosis.ports = mean_by_rail(diagnosis.ports);

  Entry entry =
      context.new_entry(Kind::diagnosis, fmt::format("{} on {}", name_of(diagnosis.verdict), fold_names(nodes)));
  entry.run = fleet.run;
  entry.details.update(
      {{"diagnosis", result},
       {"shared", SharedEvidence{fleet.run, entry.time, diagnosis.verdict, diagnosis.rule, sample.port_models}}});
  journal.append(entry);
  diagnosis.entry = entry.id;
  Strings unrecorded;
  fleet.ask(nodes, "verdict", {{"diagnosis", diagnosis}, {"loaded", limits.loaded}}, [&](const NodeReply& reply) {
    if (!reply.succeeded()) unrecorded.push_back(reply.node);
  });
  if (!unrecorded.empty()) diagnosis.notes.push_back(fold_names(unrecorded) + " did not journal the verdict.");
  return result;
}

}  // namespace nictune
