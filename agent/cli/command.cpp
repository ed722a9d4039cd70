#include "agent/cli/command.h"

#include "agent/cli/terminal.h"

namespace nictune {

Context Invocation::context() const {
  Context made{Root(root)};
  made.config = load_config(made.root);
  if (devices) made.devices = expand_device_list(*devices);
  made.actor = current_actor(arguments);
  made.progress = show_progress;
  return made;
}

CLI::App& Commands::add_fleet(const std::string& name, const std::string& help, Action action) {
  if (fleet_ == nullptr) {
    fleet_ = program_.add_subcommand("fleet", "The same on many nodes, through clush")->group("Many nodes");
  }
  return add_to(*fleet_, name, help, std::move(action));
}

CLI::App& Commands::add_to(CLI::App& parent, const std::string& name, const std::string& help, Action action) {
  CLI::App* command = parent.add_subcommand(name, help)->group("Commands");
  actions_[command] = std::move(action);
  return *command;
}

Answer Commands::run(const Invocation& invocation) const {
  for (const auto& [command, action] : actions_) {
    if (!command->parsed()) continue;
    if (!invocation.benchmark.empty() && command->get_name() != "diagnose" && command->get_name() != "trial" &&
        command->get_name() != "complete") {
      throw Error(Exit::usage, command->get_name() + " takes nothing after --", "nictune --help");
    }
    return action(invocation);
  }
  throw Error(Exit::usage, "name a command", fleet_->parsed() ? "nictune fleet --help" : "nictune --help");
}

}  // namespace nictune
