#include "agent/cli/options.h"

namespace nictune {

void add_status(Commands& commands) {
  commands.add("status", "Show every knob on every port", [](const Invocation& invocation) {
    const Context context = invocation.context();
    NodeAccess node = NodeAccess::reader(context);
    const NodeStatus status = read_status(node);
    return answer_with(status, status.unreadable.empty() ? Exit::ok : Exit::findings);
  });

  const auto node_sets = std::make_shared<Strings>();
  CLI::App& fleet =
      commands.add_fleet("status", "Show the knobs, with alike nodes folded", [=](const Invocation& invocation) {
        const Context context = invocation.context();
        return answer_of(survey({context, through_clush(context)}, nodes_of(*node_sets), "status", Json::object()));
      });
  add_nodes(fleet, *node_sets)->required();
}

}  // namespace nictune
