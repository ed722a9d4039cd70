#include "tests/crash/stage.h"
#include "tests/support/crash_lab.h"

namespace nictune::testing {
namespace {

const Strings kFactoryQos = kTwoCards + Strings{"--qos", "factory"};
const Strings kOnePass{"agent", "--once"};

std::string metrics_of(const NodeView& node) {
  return node.read("var/lib/prometheus/node-exporter/nictune.prom") + "\n";
}

// Makes the agent's last look at the flash older.
void age_firmware_reading(const NodeView& node, double seconds) {
  Json memory = Json::parse(node.read("run/nictune/agent.json"));
  for (Json& time : memory.at("flash_read_at")) time = time.get<double>() - seconds;
  node.write("run/nictune/agent.json", memory.dump());
}

}  // namespace

TEST(Agent, RecoversAtBoot) {
  const VirtualNode node(kTwoCards);
  const std::string before = node.snapshot();
  leave_unfinished(node, kTune);
  node.rig("reboot");
  EXPECT_THAT(node.nictune(kOnePass), Exits(0, {"Recovered entry 1"}));
  EXPECT_EQ(node.snapshot(), before);
  EXPECT_THAT(metrics_of(node), HasSubstr("nictune_unfinished_transactions 0\n"));
}

TEST(Agent, AdvisesAPowerCycleUntilStagedValuesBecomeCurrent) {
  const VirtualNode node(kTwoCards + Strings{"--live", "none"});
  node.set_fault("18", "fault-power-cycle");
  ASSERT_THAT(node.nictune(kTune), Exits(0, {"Staged", "power cycle"}));
  node.rig("reboot");
  EXPECT_THAT(node.nictune(kOnePass), Exits(0, {"did not become current", "mlx5_0 ignored the reboot", "power cycle"}));
  EXPECT_THAT(metrics_of(node), HasSubstr("nictune_pending_reboot{device=\"mlx5_0\"} 1\n"));
  node.clear_fault("18", "fault-power-cycle");
  node.rig("reboot");
  EXPECT_THAT(node.nictune(kOnePass), Exits(0, {"staged values became current"}));
  EXPECT_THAT(metrics_of(node), HasSubstr("nictune_pending_reboot{device=\"mlx5_0\"} 0\n"));
  node.rig("reboot");
  EXPECT_EQ(node.nictune(kOnePass).said(), "");
  EXPECT_THAT(story_of(node), ElementsAre("apply applied", "reboot recorded", "reboot recorded"));
}

TEST(Agent, PutsBackQosAndLiveValuesButNotLiveOnlyOnes) {
  const VirtualNode node(kFactoryQos);
  node.set_fault("18", "fault-power-cycle");
  ASSERT_THAT(node.nictune({"apply", "lossless", "--yes"}), Exits(0));
  ASSERT_THAT(node.nictune(kTune), Exits(0));
  const std::string lasting = node.snapshot();
  ASSERT_THAT(node.force_apply({"--live-only", "--set", "rp_ai_rate=40"}), Exits(0));
  const std::size_t writes = node.flash_writes();
  node.rig("reboot");
  EXPECT_THAT(node.nictune(kOnePass), Exits(0, {"Put back", "mtu 1500 -> 9000", "rp_time_reset 300 -> 100"}));
  EXPECT_EQ(node.snapshot(), lasting);
  EXPECT_EQ(node.flash_writes(), writes);
}

TEST(Agent, DropsNoLinkThatAJobUses) {
  const VirtualNode node(kFactoryQos);
  ASSERT_THAT(node.nictune({"apply", "lossless", "--yes"}), Exits(0));
  node.rig("reboot");
  node.rig("job", {"--only", "18"});
  EXPECT_THAT(node.nictune(kOnePass).said(), HasSubstr("drops the link"));
  EXPECT_EQ(node.read("sys/class/net/enp24s0f0np0/mtu"), "1500");
  EXPECT_EQ(node.read("sys/class/net/enp64s0f0np0/mtu"), "9000");
}

TEST(Agent, ReportsDriftWithoutFightingAnotherWriter) {
  const VirtualNode node(kFactoryQos);
  ASSERT_THAT(node.nictune({"apply", "lossless", "--set", "np_cnp_dscp=46", "--yes"}), Exits(0));
  node.rig("reboot");
  ASSERT_THAT(node.nictune(kOnePass), Exits(0, {"Put back"}));
  node.set_live("18", "np_cnp_dscp", "40");
  node.set_flash("40", "CNP_DSCP_P1=41");
  node.write("sys/class/net/enp24s0f0np0/mtu", "1500\n");
  const std::string theirs = node.snapshot();
  EXPECT_THAT(node.nictune(kOnePass), Exits(0, {"Drift: np_cnp_dscp", "40", "Drift: mtu"}));
  age_firmware_reading(node, 900);
  EXPECT_THAT(node.nictune(kOnePass), Exits(0, {"41"}));
  EXPECT_EQ(node.snapshot(), theirs);
  EXPECT_THAT(metrics_of(node), HasSubstr("nictune_drift{device=\"mlx5_0\"} 2\n"));
  node.rig("reboot");
  EXPECT_THAT(node.nictune(kOnePass), Exits(0, {"41"}));
  EXPECT_EQ(node.values("CNP_DSCP"), "41/41/41 46/46/46");
}

TEST(Agent, GivesAFreshNodeTheConfiguredProfileButWritesNoFlash) {
  const VirtualNode node(kFactoryQos);
  node.write("etc/nictune/profiles/pods.toml", "extends = \"lossless\"\n[knobs]\nrp_time_reset = 80\n");
  node.write("etc/nictune/config.toml", "profile = \"pods\"\n");
  EXPECT_THAT(node.nictune(kOnePass), Exits(0, {"Put back", "Drift: rp_time_reset"}));
  EXPECT_EQ(time_reset_of(node), "80/300/300");
  EXPECT_THAT(node.snapshot(), HasSubstr("mtu 9000 pfc 0x08"));
  EXPECT_EQ(node.flash_writes(), 0);
}

TEST(Agent, GivesAReplacedCardItsSlotsLiveValuesAndReportsItsFlash) {
  const VirtualNode node(kTwoCards);
  ASSERT_THAT(node.nictune(kTune), Exits(0));
  node.rig("replace", {"40"});
  node.rig("reboot");
  EXPECT_THAT(node.nictune(kOnePass), Exits(0, {"Put back", "Drift: rp_time_reset"}));
  EXPECT_EQ(time_reset_of(node), "100/100/100 100/300/300");
  EXPECT_THAT(node.nictune({"history"}), Exits(0, {"card replaced"}));
}

TEST(Agent, WritesMetricsThatPromtoolAccepts) {
  const VirtualNode node(kTwoCards);
  node.diagnose({"under-reacting"});
  ASSERT_THAT(node.nictune(kTune + Strings{"--confirm-within", "10m"}), Exits(0));
  ASSERT_THAT(node.nictune(kOnePass), Exits(0));
  node.rig("traffic", {"0.2", "under-reacting"});
  ASSERT_THAT(node.nictune(kOnePass), Exits(0, {"is pending"}));
  const std::string metrics = metrics_of(node);
  for (const char* sample : {R"(nictune_knob{device="mlx5_0",knob="rp_time_reset",layer="live"} 100)",
                             R"(nictune_knob{device="mlx5_0",knob="rp_time_reset",layer="current"} 300)",
                             R"(nictune_drift{device="mlx5_0"} 0)", R"(nictune_pending_reboot{device="mlx5_0"} 0)",
                             R"(nictune_last_verdict{verdict="under-reacting"} 1)", "nictune_problems 0",
                             "nictune_unfinished_transactions 1"}) {
    EXPECT_THAT(metrics, HasSubstr(fmt::format("\n{}\n", sample)));
  }
  for (const char* rate : {"cnps_sent_per_second", "cnps_handled_per_second", "rx_pause_ratio"}) {
    EXPECT_THAT(metrics, ::testing::ContainsRegex(fmt::format("\nnictune_{}.device=\"mlx5_0\". [0.]*[1-9]", rate)));
  }
  EXPECT_THAT(run({"promtool", "check", "metrics"}, {.input = metrics}), Exits(0));
}

TEST(Agent, GivesNoSampleForWhatItCouldNotRead) {
  const VirtualNode node(kTwoCards);
  ASSERT_THAT(node.nictune(kTune), Exits(0));
  wrap_mstconfig(node, R"(case "$*" in *:18:00*) echo "-E- Failed to open the device"; exit 3; esac)");
  EXPECT_THAT(node.nictune(kOnePass).said(), HasSubstr("Failed to open"));
  for (const char* unknown : {"nictune_drift{device=\"mlx5_0\"}", "nictune_pending_reboot{device=\"mlx5_0\"}",
                              "\"mlx5_0\",knob=\"rp_time_reset\",layer=\"next_boot\"", "nictune_problems 0"}) {
    EXPECT_THAT(metrics_of(node), Not(HasSubstr(unknown)));
  }
  EXPECT_THAT(metrics_of(node), HasSubstr("nictune_drift{"));
  node.write(kJournalFile, "not a journal");
  EXPECT_THAT(node.nictune(kOnePass), Exits(3, {"is damaged"}));
  EXPECT_THAT(metrics_of(node), Not(HasSubstr("nictune_unfinished_transactions")));
  EXPECT_THAT(metrics_of(node), Not(HasSubstr("nictune_drift")));
}

TEST(Agent, AsksFirmwareOnlyEveryFifteenMinutesAndHoldsNoSocket) {
  const VirtualNode node(kTwoCards);
  node.write("etc/nictune/config.toml", "[agent]\nfirmware_interval = \"14m\"\n");
  EXPECT_THAT(node.nictune(kOnePass), Exits(2, {"firmware_interval"}));
  node.write("etc/nictune/config.toml", "[agent]\ninterval = \"0.2s\"\n");
  node.nictune({"status"});
  node.set_live("18", "rp_gd", "10");  // an entry, and so a line for syslog
  const std::size_t earlier = node.launches();
  Background agent(node.command({"agent"}));
  ASSERT_TRUE(eventually([&] { return node.launches("ethtool") >= 6; }));
  const std::size_t launches = node.launches();
  EXPECT_EQ(launches - earlier, 2);
  const Ran descriptors =
      run({"ls", "-l", fmt::format("/proc/{}/fd", std::ranges::min(processes_on(node, "nictune")))});
  EXPECT_THAT(descriptors.out, ::testing::AllOf(HasSubstr("2 ->"), Not(HasSubstr("socket:"))));
  agent.signal(SIGTERM);
  EXPECT_THAT(agent.wait(), Exits(0));

  age_firmware_reading(node, 600);
  EXPECT_THAT(node.nictune(kOnePass), Exits(0));
  EXPECT_EQ(node.launches(), launches);
  age_firmware_reading(node, 300);
  EXPECT_THAT(node.nictune(kOnePass), Exits(0));
  EXPECT_EQ(node.launches(), launches + 2);
}

}  // namespace nictune::testing
