// A node's part in a trial. Each candidate, and the baseline too, is a pending change that is never confirmed.
#include "agent/change/apply.h"
#include "agent/change/recovery.h"
#include "agent/change/timer.h"
#include "agent/change/undo.h"
#include "agent/diagnosis/sampler.h"
#include "agent/fleet/node_steps.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

struct TrialSetup {
  Ports ports;
  State baseline;
  std::vector<TriedValues> candidates;

  NICTUNE_JSON(TrialSetup, ports, baseline, candidates)
};

Json begin_step(const Context& context, const NodeRequest& request) {
  return as_writer(context, [&](NodeAccess& node) -> Json {
    require_recovered(node);
    require_nothing_pending(context, node.journal());
    const Selection selection = context.select(node.present);
    if (const auto mismatch = count_mismatch(node, selection)) {
      throw Error(Exit::refused, mismatch->cause, mismatch->next);
    }
    const Sample sample = prepare_sample(node, false);
    TrialSetup setup{sample.ports, sample.running};
    Query query = query_around({});
    for (const Profile& profile : request.arguments.at("candidates").get<std::vector<Profile>>()) {
      require_port_numbers(profile, setup.ports);
      const State wanted = wanted_by(profile, setup.ports).only(Layer::live);
      if (asks_for_defaults(wanted)) query = query_around(wanted);
      setup.candidates.push_back({profile.name, wanted});
    }
    const Observation seen = node.observe(setup.ports, query);
    std::vector<bool> differs;
    for (TriedValues& candidate : setup.candidates) {
      const State& wanted = candidate.values = resolve_defaults(candidate.values, seen);
      const Plan plan = plan_hardware(wanted, seen, setup.ports, Scope::live_only);
      if (!plan.obstacles.empty()) {
        const Error blocked = blocked_by(plan.obstacles, setup.ports);
        throw Error(Exit::refused, std::string("a trial sets live values only, and cannot here: ") + blocked.what(),
                    blocked.next());
      }
      differs.push_back(!plan.changes.empty());
    }
    set_run_note(context, request.run, "trial", setup);
    set_run_note(context, request.run, "prepared", sample);
    return {{"differs", differs}};
  });
}

void undo_last_step(NodeAccess& node, const std::string& run) {
  throw_unless_ok(recover(node, {.leaves_timer = true}));
  const auto pending = pending_entry(node.journal(), run);
  if (!pending) return;
  throw_unless_ok(undo(
      node,
      {{*pending}, "the end of " + pending->summary, {.reason = "the trial moved on", .run = run}, Kind::trial_step}));
}

// Throws unless the knobs are as the trial found them.
Observation observe_baseline(NodeAccess& node, const TrialSetup& setup) {
  Observation seen = node.observe(setup.ports, query_around({}));
  for (const auto& [slot, value] : setup.baseline) {
    if (lookup(seen.values, slot) == value) continue;
    throw Error(
        Exit::needs_person,
        fmt::format("{}: somebody changed {} during the trial", port_name(setup.ports, slot.port), slot.setting->name),
        "nictune blame");
  }
  return seen;
}

// "candidate" is its index, or null for the baseline.
Json switch_step(const Context& context, const NodeRequest& request) {
  return as_writer(context, [&](NodeAccess& node) {
    const Json saved = run_note(context, request.run, "trial");
    if (saved.is_null()) {
      throw Error(Exit::failed, "the trial has ended on this node, or the node has rebooted", "nictune history");
    }
    const TrialSetup setup = saved;
    const auto index = request.arguments.at("candidate").get<std::optional<std::size_t>>();
    const TriedValues candidate = index ? setup.candidates.at(*index) : TriedValues{"the baseline"};
    undo_last_step(node, request.run);
    require_nothing_pending(context, node.journal());
    Entry entry = context.new_entry(Kind::trial_step, candidate.name);
    entry.run = request.run;
    entry.ports = setup.ports;
    throw_unless_ok(set_running_values(node, entry, candidate.values, observe_baseline(node, setup),
                                       request.arguments.at("lease").get<Seconds>()));
    return Json::object();
  });
}

// "results" has one for each candidate, or none if the trial stopped early.
Json end_step(const Context& context, const NodeRequest& request) {
  return as_writer(context, [&](NodeAccess& node) {
    undo_last_step(node, request.run);
    drop_sampling_notes(context, request.run);
    const Json saved = run_note(context, request.run, "trial");
    if (saved.is_null()) return Json::object();
    const TrialSetup setup = saved;
    observe_baseline(node, setup);
    Measurement measurement{.running = setup.baseline};
    for (const TrialResult result : request.arguments.at("results")) {
      measurement.tried.emplace_back(setup.candidates.at(measurement.tried.size())).result = result;
    }
    Entry entry = context.new_entry(Kind::trial, request.arguments.at("summary"));
    entry.run = request.run;
    entry.ports = setup.ports;
    entry.details.update({{"measurement", measurement}, {"trial", request.arguments.at("report")}});
    node.journal().append(entry);
    drop_run_note(context, request.run, "trial");
    return Json::object();
  });
}

}  // namespace

StepTable trial_steps() {
  return {{"trial-begin", begin_step}, {"trial-switch", switch_step}, {"trial-end", end_step}};
}

}  // namespace nictune
