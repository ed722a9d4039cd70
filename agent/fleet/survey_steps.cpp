// A node's answers to the fleet's read-only commands.
#include "agent/checkup/check.h"
#include "agent/fleet/node_steps.h"
#include "agent/inspect/diff.h"
#include "agent/inspect/history.h"
#include "agent/inspect/status.h"
#include "agent/node/desired.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

Json status_step(const Context& context, const NodeRequest&) {
  NodeAccess node = NodeAccess::reader(context);
  return {{"facts", status_facts(read_status(node))}};
}

Json diff_step(const Context& context, const NodeRequest& request) {
  NodeAccess node = NodeAccess::reader(context);
  const auto profile = request.arguments.at("profile").get<std::optional<Profile>>();
  // As after a re-image. It is a finding, so that the head sees that the nodes disagree.
  if (!profile && !desired_state(node).was_ever_set) {
    return {{"facts", Findings{{"desired", Grade::unknown, "", "this node has no desired state, so name a profile"}}}};
  }
  const Comparison comparison = compare(node, profile);
  Findings facts{{"ports", Grade::pass, "", fold_names(comparison.ports)}};
  if (!profile) {
    facts.push_back({"desired", Grade::pass, "", comparison.wanted.empty() ? "nothing" : join(comparison.wanted, " ")});
  }
  extend(facts, difference_facts(comparison));
  for (const Problem& problem : comparison.problems) facts.push_back(problem_fact(problem, Grade::unknown));
  return {{"facts", facts}};
}

Json check_step(const Context& context, const NodeRequest& request) {
  NodeAccess node = NodeAccess::reader(context);
  const Json& given = request.arguments;
  return {
      {"facts",
       check_node(node, {given.at("profile").get<std::optional<Profile>>(), given.at("profile_argument")}).findings}};
}

Json history_step(const Context& context, const NodeRequest& request) {
  const HistoryRequest asked = request.arguments.at("history");
  NodeAccess node = NodeAccess::reader(context);
  // Whoever asks who changed a knob needs the changes that nobody has noticed yet too.
  if (asked.knob) {
    node.observe(context.select(node.present).ports,
                 {(*asked.knob)->role == Role::qos ? Settings() : Settings{*asked.knob}, {*asked.knob}});
  }
  const Journal* journal = node.journal_if_any();
  const Entries entries = journal == nullptr ? Entries() : journal->find(history_filter(context, asked));
  return {{"journal", journal == nullptr ? "" : journal->identity()},
          {"rows", mapped(entries, [&](const Entry& entry) { return history_row(entry, asked.knob); })}};
}

}  // namespace

StepTable survey_steps() {
  return {{"status", status_step}, {"diff", diff_step}, {"check", check_step}, {"history", history_step}};
}

}  // namespace nictune
