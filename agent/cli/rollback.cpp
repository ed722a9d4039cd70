#include "agent/change/rollback.h"

#include "agent/change/worker.h"
#include "agent/cli/run_choice.h"

namespace nictune {
namespace {

void add_undo_options(CLI::App& command, UndoOptions& options) {
  add_text(command, "-m,--reason", "TEXT", "Why, for the journal", options.reason);
  command.add_flag("--force", options.force, "Even over somebody else's later change");
}

}  // namespace

void add_rollback(Commands& commands) {
  const auto request = std::make_shared<RollbackRequest>();
  CLI::App& local = commands.add("rollback", "Undo the last apply, or an older one", [=](const Invocation& invocation) {
    if (request->id && request->back_to) {
      throw Error(Exit::usage, "give an ID or --to, not both", "nictune rollback --help");
    }
    const Context context = invocation.context();
    if (!request->options.dry_run) {
      return answer_of(run_change(context, [&](NodeAccess& node) { return roll_back(node, *request); }));
    }
    NodeAccess node = NodeAccess::onlooker(context);
    return answer_of(roll_back(node, *request));
  });
  add_count(local, "ID", "The entry to undo; default: the last apply", 1, [=](EntryId id) { request->id = id; });
  add_count(local, "--to", "Return to the state just after this entry", 1, [=](EntryId id) {
    request->back_to = id;
  })->type_name("ID");
  add_undo_options(local, request->options);
  local.add_flag("--dry-run", request->options.dry_run, "Show the plan and change nothing");
  local.add_flag("--disrupt", request->options.disrupt, "Drop links even if they are in use");

  const auto choice = std::make_shared<RunChoice>();
  add_undo_options(
      add_run_command(commands, "rollback", "Undo the last run, or finish undoing it", fleet_rollback, choice),
      choice->options);
}

}  // namespace nictune
