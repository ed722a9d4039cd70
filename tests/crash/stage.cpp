#include "tests/crash/stage.h"

namespace nictune::testing {

Strings story_of(const NodeView& node, const Strings& filters) {
  Strings story;
  for (const Json& entry : node.entries(filters)) {
    story.insert(story.begin(), entry.value("kind", "") + " " + entry.value("status", ""));
  }
  return story;
}

std::string time_reset_of(const NodeView& node) { return node.values("RPG_TIME_RESET"); }

std::string sql_on(const NodeView& node, const std::string& statements) {
  const Ran ran = run({"sqlite3", "-bail", node.root() / kJournalFile}, {.input = statements});
  if (ran.exit != 0) throw std::runtime_error("sqlite3: " + ran.said());
  return ran.out;
}

void install_script(const NodeView& node, const std::string& relative, const std::string& body) {
  const Path script = node.write(relative, fmt::format("#!/bin/sh\nroot=${{0%/{}}}\n{}\n", relative, body));
  std::filesystem::permissions(script, std::filesystem::perms(0755));
}

void wrap_mstconfig(const NodeView& node, const std::string& prologue) {
  std::filesystem::rename(node.root() / "usr/bin/mstconfig", node.root() / "usr/bin/mstconfig.real");
  install_script(node, "usr/bin/mstconfig", prologue + "\nexec \"$root/usr/bin/mstconfig.real\" \"$@\"");
}

std::vector<pid_t> processes_on(const NodeView& node, const std::string& name) {
  std::vector<pid_t> found;
  for (const std::string& pid : list_folder("/proc")) {
    if (parse_number<pid_t>(pid) && read_trimmed("/proc/" + pid + "/comm") == name &&
        contains(read_trimmed("/proc/" + pid + "/cmdline").value_or(""), node.root().string())) {
      found.push_back(std::stoi(pid));
    }
  }
  return found;
}

pid_t parent_of(pid_t pid) {
  const std::string status = read_trimmed(fmt::format("/proc/{}/status", pid)).value();
  return std::stoi(status.substr(status.find("PPid:") + 5));
}

HeldWrite::HeldWrite(const NodeView& node) : node_(node) {
  node.write("hold", "");
  wrap_mstconfig(node, R"(
    case "$*" in *:40:00*" set "*)
      if [ -e "$root/hold" ]; then
        trap 'echo handled >>"$root/signals"' HUP INT QUIT TERM
        echo $$ >"$root/held"
        while [ -e "$root/hold" ]; do sleep 0.1; done
        grep ShdPnd /proc/$$/status >>"$root/signals"
      fi
    esac)");
}

pid_t HeldWrite::await() const {
  if (!eventually([&] { return !node_.read("held").empty(); })) throw std::runtime_error("no write was attempted");
  return std::stoi(node_.read("held"));
}

void HeldWrite::release() const { std::filesystem::remove(node_.root() / "hold"); }

bool HeldWrite::was_left_in_peace() const { return node_.read("signals") == "ShdPnd:\t0000000000000000"; }

}  // namespace nictune::testing
