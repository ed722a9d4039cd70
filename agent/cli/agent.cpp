#include "agent/service/agent.h"

#include <unistd.h>

#include "agent/cli/options.h"
#include "agent/cli/terminal.h"
#include "knobs/base/ranges.h"
#include "knobs/process/interrupt.h"

namespace nictune {
namespace {

Strings standing_lines(const AgentReport& report) {
  Strings lines = mapped(difference_facts({.differences = report.drift}), [](const Finding& fact) {
    return fmt::format("Drift: {} is {} on {}; desired {}.", fact.item, fact.found, fact.where, fact.wanted);
  });
  if (!report.pending_reboot.empty()) lines.push_back("Reboot pending on " + fold_names(report.pending_reboot) + ".");
  for (const Problems& problems : {report.problems, report.unfinished}) {
    for (const Problem& problem : problems) {
      lines.push_back(fmt::format("{}. Try: {}", problem.sentence(), problem.next));
    }
  }
  return lines;
}

// Logs a state once, not at every pass.
void serve_forever(const Context& context) {
  catch_interrupts();
  Strings standing;
  do {
    const AgentReport report = run_agent_pass(context);
    Strings news = report.done;
    const Strings before = std::exchange(standing, standing_lines(report));
    extend(news, filtered(standing, [&](const std::string& line) { return !includes(before, line); }));
    for (const std::string& line : news) print(STDERR_FILENO, printable(line) + "\n");
  } while (sleep_unless_interrupted(context.config.agent_interval));
}

}  // namespace

void add_agent(Commands& commands) {
  const auto once = std::make_shared<bool>();
  CLI::App& command = commands.add(
      "agent", "Recover at boot, watch for drift, write metrics", [=](const Invocation& invocation) -> Answer {
        Context context = invocation.context();
        context.is_service = !*once && !environment_variable("INVOCATION_ID").empty();
        if (!*once) {
          serve_forever(context);
          return {};
        }
        const AgentReport report = run_agent_pass(context);
        const auto text = [=](Page& page) {
          page.say_each(report.done);
          page.say_each(standing_lines(report));
        };
        const bool failed = report.exit != Exit::ok;
        return {report.exit, [=] { return Json(report); }, text,
                failed ? "The agent could not do all of its work." : "", failed ? report.problems.front().next : ""};
      });
  command.add_flag("--once", *once, "One pass, as from cron; silent if all is well");
}

}  // namespace nictune
