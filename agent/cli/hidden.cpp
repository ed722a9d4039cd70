// Commands for programs: a fleet's head, and the shells' completion.
#include <unistd.h>

#include "agent/cli/options.h"
#include "agent/cli/terminal.h"
#include "knobs/base/ranges.h"
#include "profiles/library.h"

namespace nictune {
namespace {

constexpr std::size_t kLongestRequest = 64U << 20U;

Strings knob_names(const std::string& suffix) {
  return mapped(tunable_knobs(), [&](Setting knob) { return knob->name + suffix; });
}

// A rehearsal has profiles of its own.
Root root_among(const Strings& words) {
  const auto option = std::find(words.begin(), words.end() - 1, "--root");
  return words.end() - option > 2 ? Root(option[1]) : Root();
}

// `words` follow "nictune"; the last is the one being typed. Nothing leaves it to the shell's file names.
Strings completions(const CLI::App& program, const Strings& words) {
  const CLI::App* app = &program;
  for (auto word = words.begin(); word + 1 < words.end(); ++word) {
    if (*word == "--") return {};  // the rest is the user's own command
    for (const CLI::App* command : app->get_subcommands({})) app = command->get_name() == *word ? command : app;
  }
  const std::string previous = words.size() > 1 ? words[words.size() - 2] : "";
  if (previous == "--set" || previous == "--sweep") return knob_names("=");
  if (previous == "--knob") return knob_names("");
  Strings options;
  for (const CLI::App* scope : {app, &program}) {
    for (const CLI::Option* option : scope->get_options()) {
      if (previous.starts_with('-') && option->check_name(previous) && option->get_expected_min() > 0) return {};
      if (option->nonpositional()) options.push_back(option->get_name());
    }
  }
  if (words.back().starts_with('-')) return options;
  if (app->get_option_no_throw("KNOB") != nullptr) return knob_names("");
  if (app->get_option_no_throw("PROFILE") != nullptr) return profile_names(root_among(words));
  return mapped(app->get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); }),
                [](const CLI::App* command) { return command->get_name(); });
}

}  // namespace

void add_hidden_commands(Commands& commands) {
  commands
      .add("node", "Answer a fleet head's request on stdin",
           [](const Invocation& invocation) {
             print(STDOUT_FILENO, answer_head(read_all(STDIN_FILENO, kLongestRequest).value_or(""),
                                              [&] { return invocation.context(); }));
             return Answer();
           })
      .group("");
  commands
      .add("complete", "List completions for the words after --",
           [&commands](const Invocation& invocation) {
             Strings words = invocation.benchmark.empty() ? Strings{""} : invocation.benchmark;
             words.erase(std::remove(words.begin(), words.end() - 1, "="), words.end() - 1);  // bash splits --knob=NAME
             const Strings found = filtered(completions(commands.program(), words),
                                            [&](const std::string& word) { return word.starts_with(words.back()); });
             for (const std::string& word : std::set(found.begin(), found.end())) {
               print(STDOUT_FILENO, printable(word) + "\n");
             }
             return Answer();
           })
      .group("");
}

}  // namespace nictune
