#include "tests/fleet/fleet_test.h"

namespace nictune::testing {
namespace {

// The nictune commands in the page's shell blocks, by heading, in order.
std::vector<std::pair<std::string, Strings>> commands_in(const Path& page) {
  std::vector<std::pair<std::string, Strings>> sections;
  const std::string text = read_trimmed(page).value();
  bool is_shell = false;
  bool continues = false;
  for (const std::string_view line : split(text, "\n")) {
    if (line.starts_with("```")) is_shell = line == "```sh";
    if (!is_shell && line.starts_with("## ")) sections.emplace_back(line.substr(3), Strings());
    if (!is_shell || !(continues || line.starts_with("nictune "))) continue;
    Strings& commands = sections.back().second;
    (continues ? commands.back() : commands.emplace_back()) += std::string(line) + "\n";
    continues = line.ends_with('\\');
  }
  return sections;
}

// Shell functions and programs in place of a cluster's.
std::string stand_ins(const VirtualFleet& fleet) {
  const auto program = [&](const std::string& name, const std::string& code) {
    std::filesystem::permissions(fleet.write("bin/" + name, "#!/bin/sh\n" + code + "\n"), std::filesystem::perms(0755));
  };
  program("mpirun", fmt::format("exec nictune-rig nccl {} --seconds 1", fleet.node(1).root().string()));
  program("scontrol", fmt::format("echo \"$2 $3\" >>{}/slurm", fleet.path().string()));
  return fmt::format("PATH={}/bin:$PATH NODES='{}' JOB_NODES=gpu0001\nnictune() {{ {} \"$@\"; }}\n",
                     fleet.path().string(), fleet.all(), join(mapped(fleet.head().command({}), shell_word), " "));
}

TEST(Runbook, EveryCommandThatItShowsWorks) {
  VirtualFleet fleet;
  std::string preamble = stand_ins(fleet);
  // What happens to the fleet before each section's commands, and what they must leave.
  const std::map<std::string, std::pair<std::function<void()>, std::string>> script{
      {"Before the window", {[] {}, "old old old"}},
      {"Firmware and its reboot",
       {[&] {
          preamble += "EVIDENCE=" + fleet.json({"history"}).at("entries").back().value("run", "") + "\n";
          for (const int node : {1, 2, 3}) {
            fleet.node(node).rig("upgrade", {"28.99.1000"});
            fleet.node(node).rig("reboot");
          }
        },
        "old old old"}},
      {"Apply", {[&] { fleet.cut_off(3); }, "new new old"}},
      {"Confirm", {[] {}, "new new old"}},
      {"Stragglers", {[&] { fleet.reconnect(3); }, "new new new"}},
      {"Rollback", {[] {}, "old old old"}},
      {"Audit", {[] {}, "old old old"}}};

  const auto sections = commands_in(source_file("docs/runbook.md"));
  ASSERT_EQ(sections.size(), script.size());
  for (const auto& [heading, commands] : sections) {
    const auto& [prepare, states] = script.at(heading);
    prepare();
    EXPECT_FALSE(commands.empty()) << heading;
    for (const std::string& command : commands) {
      const bool finds_the_straggler = heading == "Confirm" && command.starts_with("nictune fleet diff");
      ASSERT_THAT(run({"sh", "-c", preamble + command}), Exits(finds_the_straggler ? 1 : 0)) << command;
    }
    EXPECT_EQ(fleet.states(), states) << heading;
  }
  EXPECT_EQ(read_trimmed(fleet.path() / "slurm"),
            "NodeName=gpu0001 State=DRAIN\nNodeName=gpu0002 State=DRAIN\nNodeName=gpu[0001-0002] State=RESUME");
}

}  // namespace
}  // namespace nictune::testing
