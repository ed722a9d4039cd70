#include "agent/cli/options.h"

namespace nictune {

void add_diff(Commands& commands) {
  struct Options {
    std::string profile;
    Strings node_sets;
  };
  const auto options = std::make_shared<Options>();
  CLI::App& local =
      commands.add("diff", "Compare with a profile or the desired state", [=](const Invocation& invocation) {
        const Context context = invocation.context();
        const auto profile = profile_if_named(context, options->profile);
        NodeAccess node = NodeAccess::reader(context);
        const Comparison comparison = compare(node, profile);
        return answer_with(comparison, comparison.matches ? Exit::ok : Exit::findings);
      });
  CLI::App& fleet = commands.add_fleet("diff", "Compare, with alike nodes folded", [=](const Invocation& invocation) {
    const Context context = invocation.context();
    const Json arguments{{"profile", profile_if_named(context, options->profile)}};
    return answer_of(survey({context, through_clush(context)}, nodes_of(options->node_sets), "diff", arguments));
  });
  for (CLI::App* command : {&local, &fleet}) {
    add_text(*command, "PROFILE", "", "A name or a file; default: the desired state", options->profile);
  }
  add_nodes(fleet, options->node_sets)->required();
}

}  // namespace nictune
