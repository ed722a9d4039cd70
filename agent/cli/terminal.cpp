#include "agent/cli/terminal.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>

#include "knobs/base/error.h"
#include "knobs/process/interrupt.h"

namespace nictune {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";
std::atomic<bool> progress_is_showing = false;

bool is_capable_terminal(int descriptor) { return isatty(descriptor) != 0 && environment_variable("TERM") != "dumb"; }

}  // namespace

void show_progress(const std::string& text) {
  if (!is_capable_terminal(STDERR_FILENO)) return;
  // The cursor goes back to the start, so that a benchmark's own output overwrites the line.
  write_all(STDERR_FILENO, fmt::format("{}{:.79}\r", kClearLine, printable(text)));
  progress_is_showing = true;
}

Page page_for(int descriptor) {
  return Page(is_capable_terminal(descriptor) && environment_variable("NO_COLOR").empty());
}

void print(int descriptor, std::string_view text) {
  if (progress_is_showing.exchange(false)) write_all(STDERR_FILENO, kClearLine);
  write_all(descriptor, text);
}

void require_terminal(const std::string& command_line) {
  if (isatty(STDIN_FILENO) == 0) {
    throw Error(Exit::usage, "there is no terminal to ask on: add --yes, or --dry-run to see the plan",
                command_line + " --yes");
  }
}

void ask_to_proceed(const std::function<void(Page&)>& show_plan, const std::string& command_line) {
  Page page = page_for(STDERR_FILENO);
  show_plan(page);
  print(STDERR_FILENO, page.text() + "Apply this? [y/N] ");
  pollfd input{STDIN_FILENO, POLLIN, 0};
  const std::string typed = !interrupted() && poll(&input, 1, -1) > 0 ? read_all(STDIN_FILENO, 1).value_or("") : "";
  if (lower(trim(typed)) == "y" || lower(trim(typed)) == "yes") return;
  throw Error(Exit::refused, "not confirmed; nothing has changed", command_line);
}

}  // namespace nictune
