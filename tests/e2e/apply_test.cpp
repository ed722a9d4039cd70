#include "tests/support/expectations.h"

namespace nictune::testing {
namespace {

Ran on_terminal(const NodeView& node, const std::string& arguments, const std::string& typed,
                const Strings& environment = {}) {
  return run({"script", "-qec", fmt::format("nictune --root {} {}", node.root().string(), arguments), "/dev/null"},
             {environment, typed});
}

}  // namespace

TEST(Apply, WritesFlashAndLiveOnceAndNeverTouchesStorage) {
  const VirtualNode node({"--storage"});
  EXPECT_THAT(node.force_apply({"allreduce-fast"}),
              Exits(0, {"rp_ai_rate 5 50 mlx5_[0,3-6,9-11]: next boot, live", "32 values written and verified"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "300/300/300 50/300/50");
  EXPECT_EQ(node.launches(), 8 * 3 + 1U);  // and the tool's version
  EXPECT_EQ(node.flash_writes(), 8U);
  for (const char* storage : {"0000:29", "0000:aa"}) EXPECT_THAT(node.read("rig/calls.log"), Not(HasSubstr(storage)));

  EXPECT_THAT(node.nictune({"apply", "--yes", "allreduce-fast"}), Exits(0, {"Nothing to do"}));
  EXPECT_EQ(node.flash_writes(), 8U);
  EXPECT_EQ(node.entries().size(), 1U);
}

class ApplyOnHardware : public ::testing::TestWithParam<Strings> {};

TEST_P(ApplyOnHardware, SetsEveryPortAndRollsBack) {
  const VirtualNode node(Strings{"--cards", "2"} + GetParam());
  const std::string first = node.snapshot();
  ASSERT_THAT(node.force_apply({"allreduce", "--set", "np_cnp_prio=5"}), Exits(0));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "100/300/100");
  EXPECT_EQ(node.values("CNP_802P_PRIO"), "5/6/5");
  EXPECT_THAT(node.nictune({"diff"}), Exits(0));
  EXPECT_THAT(node.nictune({"rollback"}), Exits(0));
  EXPECT_EQ(node.snapshot(), first);
}

INSTANTIATE_TEST_SUITE_P(Kinds, ApplyOnHardware,
                         ::testing::Values(Strings{"--ports", "2"}, Strings{"--live", "ofed"},
                                           Strings{"--tool-name", "mlxconfig"}, Strings{"--socket-direct"},
                                           Strings{"--vfs", "2"}, Strings{"--domain", "1"}, Strings{"--old-kernel"}));

TEST(Apply, ABondsSecondPortHasNoLiveFilesSoItIsStaged) {
  const VirtualNode node({"--cards", "1", "--bond"});
  EXPECT_THAT(node.force_apply({"allreduce"}), Exits(0, {"Staged until a reboot on enp24s0f1np1"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "-/300/100 100/300/100");
  node.rig("reboot");
  EXPECT_THAT(node.nictune({"diff"}), Exits(0));
}

TEST(Apply, APortSuffixLimitsAValueAndACardStillGetsOneSet) {
  const VirtualNode node({"--cards", "1", "--ports", "2"});
  ASSERT_THAT(node.force_apply({"--set", "RPG_TIME_RESET_P2=0100", "--set", "rp_time_reset=80"}), Exits(0));
  EXPECT_THAT(node.read("rig/calls.log"), HasSubstr("set RPG_TIME_RESET_P1=80 RPG_TIME_RESET_P2=100"));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "100/300/100 80/300/80");
}

TEST(Apply, WithNoLivePathStagesUntilCurrentShowsIt) {
  const VirtualNode node({"--cards", "2", "--live", "none"});
  EXPECT_THAT(node.force_apply({"allreduce", "--live-only"}), Exits(3, {"no live values"}));
  EXPECT_THAT(node.force_apply({"allreduce"}), Exits(0, {"Staged until a reboot"}));
  EXPECT_THAT(node.nictune({"diff"}), Exits(1, {"300 (current)"}));
  node.rig("reboot");
  EXPECT_THAT(node.nictune({"diff"}), Exits(0));
}

TEST(Apply, CanLeaveOneLayerAlone) {
  const VirtualNode node({"--cards", "2"});
  ASSERT_THAT(node.force_apply({"allreduce", "--live-only"}), Exits(0));
  EXPECT_EQ(node.launches(), 0U);
  ASSERT_THAT(node.force_apply({"--set", "rp_time_reset=200", "--next-boot-only"}), Exits(0, {"Staged"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "100/300/200");
  EXPECT_THAT(node.nictune({"diff"}), Exits(0));
}

TEST(Apply, ADryRunWritesNothingAtAll) {
  const VirtualNode node({"--cards", "2"});
  const std::string first = node.snapshot();
  EXPECT_THAT(node.nictune({"apply", "allreduce", "--dry-run"}), Exits(3, {"rp_time_reset 300 100", "no evidence"}));
  EXPECT_EQ(node.json({"apply", "allreduce", "--dry-run", "--override", "why"})["changed"], true);
  EXPECT_EQ(node.snapshot(), first);
  EXPECT_FALSE(path_exists(node.root() / "var/lib/nictune"));
}

TEST(Apply, AsksOnATerminalAndRefusesToGuessWithout) {
  const VirtualNode node({"--cards", "2"});
  EXPECT_THAT(node.nictune({"apply", "allreduce"}), Exits(2, {"no terminal", "apply allreduce --yes"}));
  const Ran declined = on_terminal(node, "apply allreduce --override why", "n\n");
  EXPECT_EQ(declined.exit, 3);
  EXPECT_THAT(declined.said(), HasSubstr("rp_time_reset 300 100"));
  EXPECT_EQ(node.flash_writes(), 0U);
  EXPECT_THAT(on_terminal(node, "apply allreduce --override why", "Y\n"),
              Exits(0, {"Apply this?", "writing and verifying next boot values on 2 cards"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "100/300/100");
}

TEST(Apply, ColourIsOnlyForATerminalThatWantsIt) {
  const VirtualNode node({"--cards", "1"});
  EXPECT_THAT(on_terminal(node, "diff allreduce", "").out, HasSubstr("\033[31m"));
  EXPECT_THAT(on_terminal(node, "diff allreduce", "", {"NO_COLOR=1"}).out, Not(HasSubstr("\033[31m")));
  EXPECT_THAT(node.nictune({"diff", "allreduce"}).said(), Not(HasSubstr("\033")));
}

TEST(Apply, TheDesiredStateAccumulatesAndOutlivesItsFile) {
  const VirtualNode node({"--cards", "2", "--qos", "factory"});
  const Path file = node.write("pods.toml", "knobs.rp_time_reset = 80\n");
  ASSERT_THAT(node.nictune({"apply", "--yes", "lossless"}), Exits(0));
  ASSERT_THAT(node.force_apply({file}), Exits(0));
  node.write("pods.toml", "knobs.rp_time_reset = 90\n");
  node.rig("replace", {"40"});
  EXPECT_THAT(node.nictune({"diff"}),
              Exits(1, {"rp_time_reset 300 (next boot, live) 80 mlx5_3", "mtu 1500 (QoS) 9000 mlx5_3"}));
  EXPECT_THAT(node.nictune({"apply", "--yes"}), Exits(0, {"restores the desired state"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "80/300/80");
}

class WriteFault : public ::testing::TestWithParam<const char*> {};

TEST_P(WriteFault, OnTheFirstAMiddleOrTheLastCardLeavesEveryCardAsItWas) {
  const VirtualNode node;
  const std::string first = node.snapshot();
  for (const char* bus : {"18", "5e", "dc"}) {
    node.set_fault(bus, GetParam());
    EXPECT_THAT(node.force_apply({"allreduce-fast"}), Exits(4, {"Every value is as it was before"})) << bus;
    EXPECT_EQ(node.snapshot(), first) << bus;
    EXPECT_EQ(node.entries()[0]["status"], "failed");
  }
  EXPECT_THAT(node.nictune({"rollback"}), Exits(0, {"Nothing to do"}));
}

INSTANTIATE_TEST_SUITE_P(Faults, WriteFault,
                         ::testing::Values("fault-write-error", "fault-write-lost", "fault-write-corrupt",
                                           "fault-kill-caller"));

TEST(Apply, AWriteThatHangsIsUnknownUntilTheToolEndsAndThenUndone) {
  const VirtualNode node({"--cards", "3"});
  const std::string first = node.snapshot();
  for (const char* bus : {"18", "40", "4f"}) {
    node.write("etc/nictune/config.toml", "tool_timeout = '3s'\n");
    node.set_fault(bus, "hang-ms", "5000");
    node.set_fault(bus, "fault-write-hang");
    const Ran ran = node.force_apply({"allreduce", "--json"});
    EXPECT_THAT(ran, Exits(5, {"It is left running"}));
    EXPECT_EQ(ran.json()["remainder"].size(), 1U);
    EXPECT_TRUE(eventually([&] { return node.entries()[0]["status"] == "failed"; }));
    EXPECT_EQ(node.snapshot(), first) << bus;
  }
}

TEST(Apply, ARestoreThatFailsReportsTheExactRemainder) {
  const VirtualNode node({"--cards", "3", "--ports", "2"});
  const std::string first = node.snapshot();
  node.set_fault("40", "fault-write-corrupt", "-1");
  const Ran ran = node.force_apply({"--set", "rp_time_reset_P2=100"});
  EXPECT_THAT(ran, Exits(5, {"Not restored: setting found should be where rp_hai_rate 51 50 mlx5_15: next boot",
                             "recover --abandon"}));
  EXPECT_EQ(node.values("RPG_HAI_RATE"), "50/50/50 50/50/51");
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "300/300/300");
  EXPECT_THAT(node.force_apply({"allreduce"}), Exits(5));
  node.clear_fault("40", "fault-write-corrupt");
  EXPECT_THAT(node.nictune({"recover"}), Exits(0, {"Recovered entry 1"}));
  EXPECT_EQ(node.snapshot(), first);
}

TEST(Apply, AFailureOnACardsSecondPortRestoresTheFirst) {
  const VirtualNode node({"--cards", "2", "--ports", "2"});
  const std::string first = node.snapshot();
  node.set_fault("40", "fault-write-error", "2");
  EXPECT_THAT(node.force_apply({"allreduce"}), Exits(4));
  EXPECT_EQ(node.snapshot(), first);
}

TEST(Apply, ALiveWriteThatDoesNotTakeRestoresFlash) {
  const VirtualNode node({"--cards", "2"});
  const std::string first = node.snapshot();
  const Ran ran = run(Strings{"nictune-rig", "strike", "--drop-writes", "40:00.0/cc_params", "--"} +
                      node.command({"apply", "--yes", "--override", "why", "allreduce"}));
  EXPECT_EQ(ran.exit, 4) << ran;
  EXPECT_THAT(ran.said(), HasSubstr("rp_time_reset (live) reads back as 300"));
  EXPECT_EQ(node.snapshot(), first);
}

}  // namespace nictune::testing
