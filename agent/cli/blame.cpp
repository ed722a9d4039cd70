#include "agent/cli/options.h"

namespace nictune {

void add_blame(Commands& commands) {
  struct Options {
    std::string knob;
    bool refresh = false;
  };
  const auto options = std::make_shared<Options>();
  CLI::App& command =
      commands.add("blame", "Who last changed each knob, when and why", [=](const Invocation& invocation) {
        const auto knob = options->knob.empty() ? std::nullopt : std::optional(knob_named(options->knob));
        const Context context = invocation.context();
        NodeAccess node = NodeAccess::reader(context);
        const std::vector<Blame> lines = blame(node, knob, options->refresh);
        return Answer{Exit::ok, [=] { return Json{{"blame", lines}, {"flash_was_read", options->refresh}}; },
                      [=](Page& page) { show(page, lines); },
                      options->refresh ? "" : "Next-boot values are as last seen; --refresh reads flash first."};
      });
  add_text(command, "KNOB", "", "Default: all that have ever changed", options->knob);
  command.add_flag("--refresh", options->refresh, "Read flash too, not only the live values");
}

}  // namespace nictune
