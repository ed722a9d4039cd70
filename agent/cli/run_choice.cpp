#include "agent/cli/run_choice.h"

namespace nictune {

CLI::App& add_run_command(Commands& commands, const std::string& name, const std::string& help,
                          FleetReport (*work)(const Context&, const RunChoice&),
                          const std::shared_ptr<RunChoice>& choice) {
  const auto node_sets = std::make_shared<Strings>();
  CLI::App& command = commands.add_fleet(name, help, [=](const Invocation& invocation) {
    if (!choice->run.empty() && !is_run_id(choice->run)) {
      throw Error(Exit::usage, choice->run + " is not a run's id", "nictune fleet history");
    }
    choice->nodes = nodes_of(*node_sets);
    return answer_of(work(invocation.context(), *choice));
  });
  add_text(command, "RUN", "", "Default: the last run", choice->run);
  if (name != "confirm") add_nodes(command, *node_sets);
  command.add_flag("--disrupt", choice->options.disrupt, "Drop links even if they are in use");
  return command;
}

}  // namespace nictune
