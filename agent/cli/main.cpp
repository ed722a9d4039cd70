#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "agent/cli/command.h"
#include "agent/cli/terminal.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr const char* kFooter = R"(
Every command takes --json, --devices LIST and --root DIR.
Exit: 0 done, 1 differences or findings, 2 bad usage or input, 3 refused,
4 failed with everything as it was, 5 failed and a person is needed.)";

// Whatever the caller left us: closed standard streams, stray descriptors, ignored children, a lax umask.
void tidy_process() {
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) {
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  for (const int descriptor : open_descriptors()) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  std::signal(SIGCHLD, SIG_DFL);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  umask(umask(0) | 022U);
}

std::string help_command(const CLI::App& program) {
  std::string path = "nictune";
  for (const CLI::App* app = &program; !app->get_subcommands().empty();) {
    app = app->get_subcommands().front();
    path += " " + app->get_name();
  }
  return path + " --help";
}

[[noreturn]] void reject_extras(const CLI::App& program) {
  const std::string typed = program.remaining(true).front();
  const CLI::App* app = &program;
  while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
  if (app->get_name() == "fleet" && typed == "blame") {
    throw Error(Exit::usage, "on a fleet, history says who changed a knob", "nictune fleet history --knob KNOB");
  }
  Strings known = mapped(app->get_subcommands({}), [](const CLI::App* command) { return command->get_name(); });
  for (const CLI::Option* option : app->get_options()) known.push_back(option->get_name());
  throw Error(Exit::usage, fmt::format("unexpected argument {}{}", typed, suggestion(typed, known)),
              help_command(program));
}

// Declaring them all would be a third of the program's start, so a command that plainly comes first is declared alone.
void declare_commands(Commands& commands, const Strings& arguments) {
  const std::vector<std::pair<std::string_view, void (*)(Commands&)>> declarations{
      {"status", add_status},       {"knobs", add_knobs},     {"profiles", add_profiles},
      {"diff", add_diff},           {"check", add_check},     {"diagnose", add_diagnose},
      {"trial", add_trial},         {"apply", add_apply},     {"rollback", add_rollback},
      {"confirm", add_confirm},     {"recover", add_recover}, {"history", add_history},
      {"blame", add_blame},         {"capture", add_capture}, {"agent", add_agent},
      {"node", add_hidden_commands}};
  std::size_t first = 1;
  while (first < arguments.size() && includes(std::array{"--json", "--root", "--devices"}, arguments[first])) {
    first += arguments[first] == "--json" ? 1 : 2;
  }
  const auto named = filtered(
      declarations, [&](const auto& item) { return first < arguments.size() && item.first == arguments[first]; });
  for (const auto& [name, add] : named.empty() ? declarations : named) add(commands);
}

Answer parse_and_run(Invocation& invocation) {
  CLI::App program("Reads, compares and tunes the DCQCN knobs of ConnectX NICs, all or nothing.\n", "nictune");
  program.fallthrough()->require_subcommand(0, 1)->footer(kFooter)->set_version_flag(
      "--version", "nictune " NICTUNE_VERSION, "Print the version");
  program.set_help_flag("-h,--help", "Print this help");
  program.get_formatter()->column_width(31);
  program.add_flag("--json", invocation.json, "Print one JSON document, for errors too");
  program
      .add_option_function<std::string>(
          "--devices", [&](const std::string& list) { invocation.devices = list; },
          "RDMA, interface, PCI or /dev/mst names")
      ->type_name("LIST");
  const CLI::Option* root =
      program.add_option("--root", invocation.root, "Work on the virtual node in DIR")->type_name("DIR");
  Commands commands(program);
  declare_commands(commands, invocation.arguments);
  const auto dashes = std::ranges::find(invocation.arguments, "--");
  if (dashes != invocation.arguments.end()) invocation.benchmark.assign(dashes + 1, invocation.arguments.end());
  Strings reversed(std::make_reverse_iterator(dashes), invocation.arguments.rend() - 1);
  invocation.json = includes(reversed, "--json");  // for errors in parsing too
  try {
    program.parse(reversed);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    program.exit(request, text, text);
    return {Exit::ok, [help = text.str()] { return Json{{"text", help}}; },
            [help = text.str()](Page& page) { page.verbatim(help); }};
  } catch (const CLI::ExtrasError&) {
    reject_extras(program);
  } catch (const CLI::ParseError& error) {
    throw Error(Exit::usage, error.what(), help_command(program));
  }
  // An unset shell variable must not turn a rehearsal into the real thing.
  if (root->count() > 0 && invocation.root.empty()) throw Error(Exit::usage, "--root is empty", "nictune --help");
  return commands.run(invocation);
}

// A command that is copied from a rehearsal must stay in the rehearsal.
std::string with_root(std::string next, const Invocation& invocation) {
  if (!invocation.root.empty() && next.starts_with("nictune ") && !contains(next, "--root")) {
    next.insert(8, "--root " + shell_word(invocation.root) + " ");
  }
  return next;
}

void deliver(const Answer& answer, const Invocation& invocation) {
  const bool is_error = answer.exit >= Exit::usage;
  const std::string next = with_root(answer.next, invocation);
  if (!answer.text && answer.headline.empty()) return;  // the command has printed by itself
  if (invocation.json) {
    Json json = answer.json ? answer.json() : Json::object();
    json["exit"] = answer.exit;
    if (is_error) json["error"] = answer.headline;
    if (!next.empty()) json["next"] = next;
    print(STDOUT_FILENO, to_text(json, 2) + "\n");
    return;
  }
  Page body = page_for(STDOUT_FILENO);
  if (answer.text) answer.text(body);
  Page ending;
  if (!answer.headline.empty()) ending.say(answer.headline);
  ending.command("Next: ", next);
  print(STDOUT_FILENO, body.text());
  print(is_error ? STDERR_FILENO : STDOUT_FILENO, ending.text());
}

Exit run_program(Invocation invocation) {
  const auto fail = [&](Exit exit, const std::string& cause, const std::string& next) {
    deliver({.exit = exit, .headline = invocation.json ? cause : "nictune: " + cause, .next = next}, invocation);
    return exit;
  };
  try {
    const Answer answer = parse_and_run(invocation);
    deliver(answer, invocation);
    return answer.exit;
  } catch (const Error& error) {
    return fail(error.exit(), error.what(), error.next());
  } catch (const std::exception& error) {
    return fail(Exit::needs_person, error.what(), "nictune status");
  }
}

}  // namespace
}  // namespace nictune

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape): only if the error itself cannot be printed
  nictune::tidy_process();
  nictune::Strings arguments{"nictune"};
  arguments.insert(arguments.end(), words + std::min(count, 1), words + count);
  return static_cast<int>(nictune::run_program({arguments}));
}
