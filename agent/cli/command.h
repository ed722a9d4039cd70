// What every command shares: how it is declared, and how it answers.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "agent/cli/text/show.h"
#include "agent/node/context.h"

namespace nictune {

struct Invocation {
  Strings arguments;
  Strings benchmark;  // the words after --
  std::string root;
  std::optional<std::string> devices;
  bool json = false;

  Context context() const;
};

// A command's value. Only the form that is asked for is made.
struct Answer {
  Exit exit = Exit::ok;
  std::function<Json()> json;
  std::function<void(Page&)> text;
  std::string headline;  // ends the text; with exit 2 and above it is the error, on stderr
  std::string next;
};

template <class Result>
Answer answer_with(Result result, Exit exit = Exit::ok, std::string headline = "", std::string next = "") {
  const auto shared = std::make_shared<Result>(std::move(result));
  return {exit, [shared] { return Json(*shared); }, [shared](Page& page) { show(page, *shared); }, std::move(headline),
          std::move(next)};
}

// For a ChangeReport or a FleetReport.
template <class Report>
Answer answer_of(const Report& report) {
  return answer_with(report, report.exit, report.headline, report.next);
}

using Action = std::function<Answer(const Invocation&)>;

class Commands {
 public:
  explicit Commands(CLI::App& program) : program_(program), fleet_(nullptr) {}

  CLI::App& add(const std::string& name, const std::string& help, Action action) {
    return add_to(program_, name, help, std::move(action));
  }
  CLI::App& add_fleet(const std::string& name, const std::string& help, Action action);
  CLI::App& program() const { return program_; }
  // Of the command that was parsed.
  Answer run(const Invocation& invocation) const;

 private:
  CLI::App& add_to(CLI::App& parent, const std::string& name, const std::string& help, Action action);

  CLI::App& program_;
  CLI::App* fleet_;
  std::map<const CLI::App*, Action> actions_;
};

// Each declares its command, and its form for a fleet if it has one.
void add_status(Commands& commands);
void add_knobs(Commands& commands);
void add_profiles(Commands& commands);
void add_diff(Commands& commands);
void add_check(Commands& commands);
void add_diagnose(Commands& commands);
void add_trial(Commands& commands);
void add_apply(Commands& commands);
void add_rollback(Commands& commands);
void add_confirm(Commands& commands);
void add_recover(Commands& commands);
void add_history(Commands& commands);
void add_blame(Commands& commands);
void add_capture(Commands& commands);
void add_agent(Commands& commands);
void add_hidden_commands(Commands& commands);

}  // namespace nictune
