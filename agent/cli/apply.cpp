#include "agent/change/worker.h"
#include "agent/cli/options.h"
#include "agent/cli/terminal.h"
#include "agent/fleet/rollout.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

struct ApplyOptions {
  RolloutRequest rollout;  // a single node uses only its `apply` and `dry_run`
  std::string profile;
  Strings values;
  Strings node_sets;
  bool yes = false;

  // Also throws if somebody must be asked and nobody is there.
  ApplyRequest request(const Context& context) const {
    ApplyRequest whole = rollout.apply;
    whole.profile = profile_if_named(context, profile);
    if (!values.empty()) {
      Profile& changed = whole.profile ? *whole.profile : whole.profile.emplace();
      changed.name += (changed.name.empty() ? "--set " : " --set ") + join(values, " --set ");
      add_typed_values(changed, values);
    }
    if (!yes && !rollout.dry_run) require_terminal(context.actor.command_line);
    return whole;
  }
};

Answer apply_here(const Context& context, const ApplyOptions& options) {
  ApplyRequest request = options.request(context);
  if (options.rollout.dry_run) {
    NodeAccess node = NodeAccess::onlooker(context);
    return answer_of(rehearse_apply(node, request));
  }
  if (!options.yes) {
    // The lock is not held while a person thinks, so the apply plans again and must find the same.
    const ChangeReport plan = run_change(context, [&](NodeAccess& node) { return preview_apply(node, request); });
    if (plan.exit != Exit::ok || !plan.changed) return answer_of(plan);
    ask_to_proceed([&](Page& page) { show_plan(page, plan); }, context.actor.command_line);
    request.expected_digest = plan.digest;
  }
  const ChangeReport report = run_change(context, [&](NodeAccess& node) { return apply(node, request); });
  Answer answer = answer_of(report);
  if (!options.yes) answer.text = [report](Page& page) { show_aftermath(page, report); };
  return answer;
}

Answer apply_on_fleet(const Context& context, const ApplyOptions& options) {
  RolloutRequest request = options.rollout;
  request.apply = options.request(context);
  if (!request.apply.profile) throw Error(Exit::usage, "name a profile, or use --set", "nictune profiles");
  request.nodes = nodes_of(options.node_sets);
  return answer_of(roll_out(context, request, [&](const FleetReport& plan) {
    if (!options.yes) ask_to_proceed([&](Page& page) { show(page, plan); }, context.actor.command_line);
  }));
}

void add_apply_options(CLI::App& command, ApplyOptions& options) {
  ApplyRequest& request = options.rollout.apply;
  add_text(
      command, "PROFILE", "",
      command.get_parent()->get_name() == "fleet" ? "A name or a file" : "A name or a file; default: the desired state",
      options.profile);
  add_list(command, "--set", "KNOB=VALUE", "Set one knob; may be repeated", options.values);
  add_text(command, "-m,--reason", "TEXT", "Why, for the journal", request.reason);
  command.add_flag("--dry-run", options.rollout.dry_run, "Show the plan and change nothing");
  command.add_flag("-y,--yes", options.yes, "Do not ask");
  add_text(command, "--override", "REASON", "Go on although the gate refuses; journaled", request.override_reason);
  CLI::Option* live = command.add_flag_callback(
      "--live-only", [&] { request.scope = Scope::live_only; }, "Leave flash alone; lost at the next boot");
  command.add_flag_callback(
      "--next-boot-only",
      [&request, live] {
        if (live->count() > 0) {
          throw Error(Exit::usage, "--live-only and --next-boot-only exclude each other", "nictune apply --help");
        }
        request.scope = Scope::next_boot_only;
      },
      "Write only flash");
  add_duration(command, "--confirm-within", "Undo it unless it is confirmed in time", Seconds(0.1),
               [&](Seconds limit) { request.confirm_within = limit; });
  command.add_flag("--disrupt", request.disrupt, "Drop links even if they are in use");
}

}  // namespace

void add_apply(Commands& commands) {
  const auto options = std::make_shared<ApplyOptions>();
  add_apply_options(
      commands.add("apply", "Change the knobs, all or nothing",
                   [=](const Invocation& invocation) { return apply_here(invocation.context(), *options); }),
      *options);

  CLI::App& fleet =
      commands.add_fleet("apply", "Change every node, in waves, or none",
                         [=](const Invocation& invocation) { return apply_on_fleet(invocation.context(), *options); });
  RolloutRequest& rollout = options->rollout;
  add_nodes(fleet, options->node_sets)->required();
  add_apply_options(fleet, *options);
  add_text(fleet, "--evidence", "RUN", "A fleet diagnosis of other, alike nodes", rollout.evidence_run);
  add_text(fleet, "--waves", "LIST", "Nodes done after each; default 1,10%,100%", rollout.waves);
  add_count(fleet, "--max-failed", "More failures roll back every node; default 0", 0,
            [=](std::int64_t most) { options->rollout.max_failed = static_cast<std::size_t>(most); });
  fleet.add_flag("--skip-failed", rollout.skip_failed, "Leave out nodes that are down or refuse");
  add_text(fleet, "--before", "COMMAND", "Before each wave, to drain $NICTUNE_NODES", rollout.before);
  add_text(fleet, "--health", "COMMAND", "After each wave; a failure rolls back", rollout.health);
  add_text(fleet, "--after", "COMMAND", "At the end, to resume $NICTUNE_NODES", rollout.after);
}

}  // namespace nictune
