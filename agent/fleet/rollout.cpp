#include "agent/fleet/rollout.h"

#include "agent/fleet/converge.h"
#include "agent/fleet/next_command.h"
#include "agent/node/user_command.h"
#include "knobs/base/ranges.h"
#include "knobs/process/interrupt.h"

namespace nictune {
namespace {

SharedEvidence evidence_of_run(const Context& context, const std::string& run, const Strings& nodes) {
  const auto journal = context.existing_journal(head_journal_path(context));
  const auto entry = journal ? journal->newest({.kinds = {Kind::diagnosis}, .run = run}) : std::nullopt;
  if (!entry) throw Error(Exit::usage, "this head's journal has no diagnosis " + run, "nictune fleet history");
  SharedEvidence evidence = entry->details.at("shared");
  if (evidence.verdict != Verdict::inconclusive && entry->time.age() < kEvidenceLifetime) return evidence;
  throw Error(Exit::refused,
              fmt::format("diagnosis {} is {}", run,
                          evidence.verdict == Verdict::inconclusive ? "inconclusive" : "over 7 days old"),
              fleet_command("diagnose", nodes));
}

class Rollout {
 public:
  Rollout(const Context& context, const RolloutRequest& request, RunRecord& run, Strings nodes, NodeGroups& groups)
      : context_(context),
        request_(request),
        run_(run),
        fleet_(run.fleet()),
        nodes_(std::move(nodes)),
        groups_(groups) {}

  FleetReport run() {
    catch_interrupts();
    std::optional<std::string> trouble;
    FleetReport report;
    {
      LeaseKeeper leases(fleet_, {}, context_.config.fleet_lease);
      trouble = run_waves(leases);
      if (trouble) {
        report = roll_back(*trouble);
      } else if (!request_.apply.confirm_within) {
        run_.decide(Status::applied, "every wave has passed");
        report = converge_on_commit(run_, nodes_, failed_, request_.apply.disrupt, groups_);
        excuse_skipped_nodes(run_, report);
      }
    }
    if (!trouble && request_.apply.confirm_within) report = await_confirmation();
    release_drained_nodes(report);
    return report;
  }

 private:
  std::optional<std::string> run_hook(const std::string& option, const std::string& command,
                                      const Strings& nodes) const {
    if (command.empty() || nodes.empty()) return std::nullopt;
    context_.progress(fmt::format("{} for {}", option, count_of(nodes.size(), "node")));
    const auto failure =
        run_user_command({.words = {"/bin/sh", "-c", command},
                          .extra_environment = {"NICTUNE_NODES=" + fold_names(nodes), "NICTUNE_RUN=" + fleet_.run},
                          .stops_on_interrupt = option != "--after"});
    return failure ? std::optional(fmt::format("the {} command {}", option, *failure)) : std::nullopt;
  }

  // Returns why the run must be rolled back, if it must.
  std::optional<std::string> run_waves(LeaseKeeper& leases) {
    ApplyRequest apply = request_.apply;
    apply.confirm_within = context_.config.fleet_lease;
    for (const std::size_t end : wave_ends(request_.waves, nodes_.size())) {
      if (interrupted()) return "interrupted";
      const Strings wave(nodes_.begin() + static_cast<std::ptrdiff_t>(begun_.size()),
                         nodes_.begin() + static_cast<std::ptrdiff_t>(end));
      extend(begun_, wave);
      if (!request_.after.empty()) run_.note_drained(begun_);
      if (auto failure = run_hook("--before", request_.before, wave)) return failure;
      run_.note_touched(wave);
      leases.add(wave);
      fleet_.ask_twice(wave, "apply", {{"apply", apply}}, [&](const NodeReply& reply) {
        if (reply.succeeded()) {
          groups_.set(reply.node, {.state = "applied, until its timer runs out"});
          return;
        }
        failed_.insert(reply.node);
        groups_.set_failure(reply);
        failures_.set_failure(reply);
      });
      if (failed_.size() > request_.max_failed) return count_of(failed_.size(), "node") + " failed";
      if (auto failure = run_hook("--health", request_.health, wave)) return failure;
    }
    return interrupted() ? std::optional<std::string>("interrupted") : std::nullopt;
  }

  FleetReport roll_back(const std::string& why) {
    run_.decide(Status::undone, why);
    for (const std::string& node : nodes_) groups_.set(node, {.state = "never touched"});
    const NodeSet touched = touched_nodes(run_.entry());
    FleetReport report = converge_on_rollback(run_, {touched.begin(), touched.end()},
                                              {.reason = why, .disrupt = request_.apply.disrupt}, groups_);
    for (const NodeGroup& group : failures_.folded()) {
      report.notes.push_back(fmt::format("{}: {}. {}", group.nodes, group.state, join(group.lines, ". ")));
    }
    report.headline = fmt::format("Stopped: {}. {}", why, report.headline);
    report.exit = std::max(report.exit, Exit::failed);
    if (report.next.empty()) {
      report.next = fleet_command("status", failed_.empty() ? begun_ : Strings(failed_.begin(), failed_.end()));
    }
    return report;
  }

  FleetReport await_confirmation() {
    const Seconds within = *request_.apply.confirm_within;
    run_.decide(Status::pending, "waiting for fleet confirm", {{"deadline", wall_clock() + within}});
    const Strings applied = filtered(nodes_, [&](const std::string& node) { return !failed_.contains(node); });
    fleet_.ask_twice(applied, "renew", {{"lease", within}}, [&](const NodeReply& reply) {
      if (reply.succeeded()) return;
      failed_.insert(reply.node);
      groups_.set_failure(reply);
    });
    return {.exit = failed_.empty() ? Exit::ok : Exit::needs_person,
            .headline = fmt::format("Run {} is applied. Every node undoes it in {} unless you confirm it.", fleet_.run,
                                    format_duration(within)),
            .next = "nictune fleet confirm " + fleet_.run,
            .run = fleet_.run,
            .groups = groups_.folded(),
            .mixed = fold_names({failed_.begin(), failed_.end()})};
  }

  // A node that may not be like the others stays drained.
  void release_drained_nodes(FleetReport& report) {
    if (request_.after.empty()) return;
    const NodeSet mixed = run_.entry().status == Status::pending ? failed_ : run_.mixed_nodes();
    const Strings settled = filtered(begun_, [&](const std::string& node) { return !mixed.contains(node); });
    const auto failure = run_hook("--after", request_.after, settled);
    if (!failure) {
      run_.note_drained(filtered(begun_, [&](const std::string& node) { return mixed.contains(node); }));
      return;
    }
    report.exit = Exit::needs_person;
    report.headline += fmt::format(" But {}, so nodes may still be drained.", *failure);
    if (report.next.empty()) report.next = hook_command(request_.after, fleet_.run, settled);
  }

  const Context& context_;
  const RolloutRequest& request_;
  RunRecord& run_;
  Fleet fleet_;
  Strings nodes_;
  NodeGroups& groups_;
  NodeGroups failures_;
  Strings begun_;
  NodeSet failed_;
};

}  // namespace

std::vector<std::size_t> wave_ends(const std::string& waves, std::size_t nodes) {
  std::vector<std::size_t> ends;
  for (const std::string_view wave : split(waves, ", ")) {
    const bool is_share = wave.ends_with('%');
    const auto number = parse_number<std::size_t>(wave.substr(0, wave.size() - (is_share ? 1 : 0)));
    if (!number || *number == 0 || (is_share && *number > 100)) {
      throw Error(Exit::usage,
                  fmt::format("--waves {}: each wave is a number of nodes or a percentage, as in 1,10%,100%", waves),
                  "nictune fleet apply --help");
    }
    const std::size_t end = is_share ? (*number * nodes + 99) / 100 : *number;
    if (end < nodes && (ends.empty() || end > ends.back())) ends.push_back(end);
  }
  ends.push_back(nodes);
  return ends;
}

FleetReport roll_out(const Context& context, RolloutRequest request,
                     const std::function<void(const FleetReport&)>& approve) {
  wave_ends(request.waves, request.nodes.size());
  const Fleet fleet{context, through_clush(context)};
  request.apply.run = fleet.run;
  request.apply.asked_at = wall_clock();
  if (!request.evidence_run.empty()) {
    request.apply.shared_evidence = evidence_of_run(context, request.evidence_run, request.nodes);
  }
  std::optional<Journal> journal;
  if (!request.dry_run) journal.emplace(context.open_journal(head_journal_path(context))).require_sound();

  NodeGroups groups;
  Planning planning = plan_on_nodes(fleet, request.nodes, request.apply, request.dry_run, groups);
  const Strings nodes = mapped(planning.plans, &Entry::host);
  Strings skipped = planning.silent;
  extend(skipped, planning.refused);
  Entry entry = context.new_entry(
      Kind::fleet, fmt::format("{} on {}", request.apply.profile->name, fold_names(nodes.empty() ? skipped : nodes)));
  entry.run = fleet.run;
  entry.reason = request.apply.reason;
  FleetReport plan{.headline = "This is the plan; nothing has changed.", .run = fleet.run, .groups = groups.folded()};
  if (!skipped.empty()) plan.notes.push_back(fmt::format("Left out: {}.", fold_names(skipped)));

  if (nodes.empty() || (!skipped.empty() && !request.skip_failed)) {
    plan = {Exit::refused,
            fmt::format("Refused: {} cannot take part. Nothing has changed anywhere.{}", fold_names(skipped),
                        nodes.empty() ? "" : " --skip-failed leaves them out."),
            advice_for_fleet(planning.advice, planning.refused).value_or(fleet_command("status", skipped)), fleet.run,
            plan.groups};
    entry.kind = Kind::refusal;
    entry.details["refused"] = plan.headline;
    if (journal) journal->append(entry);
    return plan;
  }
  if (request.dry_run) return plan;
  if (std::ranges::all_of(planning.plans, [](const Entry& node) { return node.changes.empty(); })) {
    plan.headline = "Nothing to do: every value is as wanted.";  // and no run, so that a rollback finds the real one
    return plan;
  }
  approve(plan);

  Strings members = nodes;
  extend(members, planning.silent);
  entry.status = Status::started;
  entry.details.update({{"apply", request.apply},
                        {"members", members},
                        {"devices", context.devices},
                        {"waves", request.waves},
                        {"after", request.after}});
  RunRecord run(context, *journal, entry, planning.plans);
  planning.plans = {};
  FleetReport report = Rollout(context, request, run, nodes, groups).run();
  extend(report.notes, plan.notes);
  return report;
}

}  // namespace nictune
