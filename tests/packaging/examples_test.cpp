// The configuration, sudoers, Slurm and Prometheus examples.
#include <regex>
#include <set>

#include "profiles/config.h"
#include "tests/packaging/shipped.h"

namespace nictune::testing {
namespace {

std::string example_text(const std::string& name) { return read_trimmed(packaging_file("examples/" + name)).value(); }

std::set<std::string> first_groups(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

Config loaded_config(const std::string& text) {
  const ScratchFolder root;
  root.write("etc/nictune/config.toml", text);
  return load_config(Root(root.path()));
}

auto keys_with_defaults(const Config& config) {
  const Thresholds& limits = config.thresholds;
  return std::tuple(config.tool_timeout.count(), limits.loaded, limits.many_per_packet, limits.paused,
                    limits.loss_per_packet, limits.healthy, limits.slow, limits.cnp_loss, config.agent_interval.count(),
                    config.firmware_interval.count(), config.metrics_file, config.fleet_command, config.clush_options,
                    config.fleet_timeout.count(), config.fleet_lease.count());
}

TEST(ExampleConfig, SetsNothingAndShowsTheTrueDefaults) {
  const std::string text = example_text("config.toml");
  const Config shipped = loaded_config(text);
  EXPECT_EQ(keys_with_defaults(shipped), keys_with_defaults({}));
  EXPECT_TRUE(shipped.devices.empty() && shipped.profile.empty() && !shipped.expect_nics && !shipped.expected_busbw);

  const Config uncommented = loaded_config(std::regex_replace(text, std::regex("\n#(\\w)"), "\n$1"));
  EXPECT_EQ(keys_with_defaults(uncommented), keys_with_defaults({}));
  EXPECT_EQ(uncommented.expect_nics, 8);
}

TEST(ExampleConfig, HasEveryKeyAndSoHasTheManual) {
  const auto keys =
      first_groups(read_trimmed(source_file("profiles/config.cpp")).value(), R"re(\{"(?:\w+\.)?(\w+)", \[)re");
  EXPECT_EQ(first_groups(example_text("config.toml"), "\n#(\\w+) ="), keys);
  const std::string manual = read_trimmed(source_file("docs/install.md")).value();
  for (const std::string& key : keys) EXPECT_THAT(manual, HasSubstr(key + "`"));
}

TEST(ExampleSudoers, PassesVisudo) {
  EXPECT_THAT(run({"visudo", "--check", "--strict", "--file", packaging_file("examples/sudoers")}), Exits(0));
}

TEST(ExampleAlerts, PassPromtool) {
  EXPECT_THAT(run({"promtool", "check", "rules", packaging_file("examples/alerts.yml")}), Exits(0));
  EXPECT_THAT(run({"promtool", "test", "rules", source_file("tests/packaging/alerts_test.yml")}), Exits(0));
}

TEST(ExampleAlerts, UseOnlyMetricsThatTheAgentWrites) {
  const VirtualNode node({"--cards", "1"});
  ASSERT_THAT(node.nictune({"agent", "--once"}), Exits(0));
  const auto used = first_groups(example_text("alerts.yml"), "(nictune_\\w+)");
  EXPECT_THAT(used, Not(::testing::IsEmpty()));
  EXPECT_THAT(used, ::testing::IsSubsetOf(
                        first_groups(node.read("var/lib/prometheus/node-exporter/nictune.prom"), "# TYPE (\\w+)")));
}

class SlurmHealthCheck : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_THAT(node_.force_apply({"allreduce"}), Exits(0)); }

  // Its exit code, and its calls to scontrol.
  std::pair<int, std::string> check(const std::string& scontrol = "echo '   State=IDLE'",
                                    const Strings& wrapper = {}) const {
    const ScratchFolder folder;
    Surroundings slurm = with_scripted(folder, "scontrol", scontrol);
    slurm.environment.emplace_back("SLURMD_NODENAME=gpu01");
    const Ran ran =
        run(wrapper + Strings{packaging_file("examples/slurm-health-check"), "--root", node_.root()}, slurm);
    return {ran.exit, read_trimmed(folder.path() / "calls").value_or("")};
  }

  void drift() const { node_.set_live("40", "rp_time_reset", "300"); }

  VirtualNode node_{{"--cards", "2"}};
};

using ::testing::Pair;

TEST_F(SlurmHealthCheck, DrainsOnlyADriftedNode) {
  EXPECT_THAT(check(), Pair(0, ""));
  drift();
  EXPECT_THAT(check(), Pair(1, HasSubstr("update NodeName=gpu01 State=DRAIN Reason=nictune:")));
  EXPECT_THAT(check("[ $1 = show ]"), Pair(2, HasSubstr("State=DRAIN")));
}

TEST_F(SlurmHealthCheck, DrainsANodeThatHasLostANic) {
  node_.rig("remove", {"40"});
  EXPECT_THAT(check(), Pair(1, HasSubstr("State=DRAIN")));
}

TEST_F(SlurmHealthCheck, KeepsAnotherReason) {
  drift();
  EXPECT_THAT(check("echo '   Reason=bad GPU [root@2026-01-01T00:00:00]'"), Pair(1, "show node gpu01"));
}

TEST_F(SlurmHealthCheck, DoesNotDrainDuringATrial) {
  // The benchmark stays in the first run that has the candidate's value.
  const Path reached = node_.root() / "reached";
  const Background trial(
      node_.command({"trial", "allreduce-fast", "--", "sh", "-c",
                     R"sh(while grep -qx 50 "$1"; do : >"$0"; sleep 0.1; done; exec nictune-rig nccl "$2")sh", reached,
                     node_.root() / "sys/kernel/debug/mlx5/0000:40:00.0/cc_params/rp_time_reset", node_.root()}));
  ASSERT_TRUE(eventually([&] { return path_exists(reached); }));
  ASSERT_THAT(node_.nictune({"diff"}), Exits(1));
  EXPECT_THAT(check(), Pair(0, ""));
}

TEST_F(SlurmHealthCheck, DoesNotDrainWhenItCannotTell) {
  drift();
  EXPECT_THAT(check("", {"flock", node_.root() / "run/nictune/lock"}), Pair(0, ""));
  node_.write("etc/nictune/config.toml", "nonsense");
  EXPECT_THAT(check(), Pair(2, ""));
}

}  // namespace
}  // namespace nictune::testing
