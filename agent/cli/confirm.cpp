#include "agent/change/rollback.h"
#include "agent/change/worker.h"
#include "agent/cli/run_choice.h"

namespace nictune {

void add_confirm(Commands& commands) {
  commands.add("confirm", "Keep a change made with --confirm-within", [](const Invocation& invocation) {
    const Context context = invocation.context();
    return answer_of<ChangeReport>(run_detached(context, {.run = confirm, .patience = context.config.tool_timeout}));
  });
  add_run_command(commands, "confirm", "Keep a run made with --confirm-within", fleet_confirm);
}

}  // namespace nictune
