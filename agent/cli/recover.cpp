#include "agent/change/recovery.h"
#include "agent/change/timer.h"
#include "agent/change/worker.h"
#include "agent/cli/run_choice.h"

namespace nictune {

void add_recover(Commands& commands) {
  const auto options = std::make_shared<RecoveryOptions>();
  CLI::App& command =
      commands.add("recover", "Finish what a crash or a power cut left", [=](const Invocation& invocation) {
        const Context context = invocation.context();
        const auto job = [&](NodeAccess& node) {
          ChangeReport report = recover(node, *options);
          node.needs_tending |= pending_entry(node.journal()).has_value();  // its timer's process may have been killed
          if (report.exit == Exit::ok) report.problems = unfinished_business(context, node.journal());
          return report;
        };
        return answer_of<ChangeReport>(run_detached(context, {.run = job, .patience = context.config.tool_timeout}));
      });
  command.add_flag("--disrupt", options->disrupt, "Drop links even if they are in use");
  command.add_flag("--abandon", options->abandon, "Accept whatever still cannot be restored");

  add_run_command(commands, "resume", "Finish a run; bring in nodes that missed it", fleet_resume);
}

}  // namespace nictune
