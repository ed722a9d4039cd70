#include "agent/cli/options.h"

namespace nictune {

void add_check(Commands& commands) {
  struct Options {
    std::string profile;
    SwitchArguments switches;
    Strings node_sets;
  };
  const auto options = std::make_shared<Options>();
  CLI::App& local = commands.add("check", "Go through the RoCE bring-up checklist", [=](const Invocation& invocation) {
    const Context context = invocation.context();
    const CheckRequest request{profile_if_named(context, options->profile), options->profile, options->switches.read(),
                               options->switches.options};
    if (request.switch_options.rtt_seconds && !request.switch_model) {
      throw Error(Exit::usage, "--rtt needs --switch", "nictune check --help");
    }
    NodeAccess node = NodeAccess::reader(context);
    const CheckReport report = check_node(node, request);
    return answer_with(report, report.grade == Grade::pass ? Exit::ok : Exit::findings);
  });
  CLI::App& fleet =
      commands.add_fleet("check", "Go through the checklist on every node", [=](const Invocation& invocation) {
        const Context context = invocation.context();
        const Json arguments{{"profile", profile_if_named(context, options->profile)},
                             {"profile_argument", options->profile}};
        return answer_of(survey({context, through_clush(context)}, nodes_of(options->node_sets), "check", arguments));
      });
  for (CLI::App* command : {&local, &fleet}) {
    add_text(*command, "PROFILE", "", "Default: the last with QoS, or lossless", options->profile);
  }
  options->switches.add_to(local);
  add_duration(local, "--rtt", "The fabric's round trip, such as 8us", Seconds(1e-7),
               [=](Seconds rtt) { options->switches.options.rtt_seconds = rtt.count(); });
  add_nodes(fleet, options->node_sets)->required();
}

}  // namespace nictune
