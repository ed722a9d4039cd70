#include "tests/support/expectations.h"

namespace nictune::testing {

class Rollback : public ::testing::Test {
 protected:
  std::string apply(const Strings& arguments) const {
    const Ran ran = node.force_apply(arguments + Strings{"--json"});
    EXPECT_THAT(ran, Exits(0));
    return ran.json()["entry"].dump();
  }
  Ran rollback(const Strings& arguments = {}) const { return node.nictune(Strings{"rollback"} + arguments); }

  const VirtualNode node{{"--cards", "3"}};
  const std::string first = node.snapshot();
};

TEST_F(Rollback, TypedTwiceUndoesOnlyTheLastApply) {
  EXPECT_THAT(rollback(), Exits(0, {"Nothing to do"}));
  const std::string older = apply({"allreduce"});
  apply({"allreduce-fast"});
  EXPECT_THAT(rollback({"--dry-run"}), Exits(0, {"rp_time_reset 50 100", "nothing has changed"}));
  EXPECT_THAT(rollback(), Exits(0, {"Rolled back"}));
  EXPECT_THAT(rollback(), Exits(0, {"Nothing to do", "nictune rollback " + older}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "100/300/100");
  EXPECT_THAT(node.nictune({"diff"}), Exits(0));
  EXPECT_THAT(rollback({older}), Exits(0));
  EXPECT_EQ(node.snapshot(), first);
  EXPECT_THAT(rollback({"99"}), Exits(2, {"no entry 99"}));
}

TEST_F(Rollback, AfterARebootLiveValuesFollowFlash) {
  apply({"allreduce", "--next-boot-only"});
  node.rig("reboot");
  EXPECT_THAT(rollback(), Exits(0));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "300/100/300");
}

TEST_F(Rollback, WhatARebootResetIsNoConflict) {
  node.set_fault("40", "fault-power-cycle");
  node.set_flash("40", "RPG_TIME_RESET_P1=200");
  apply({"allreduce"});
  node.rig("reboot");
  EXPECT_THAT(rollback(), Exits(0));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "200/300/200 300/100/300");
}

TEST_F(Rollback, EachLayerReturnsToItsOwnOldValue) {
  node.set_flash("40", "RPG_TIME_RESET_P1=200");
  node.set_live("4f", "rp_time_reset", "250");
  apply({"allreduce"});
  node.set_flash("18", "RPG_GD_P1=10");
  EXPECT_THAT(rollback(), Exits(0));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "250/300/300 300/300/200 300/300/300");
  EXPECT_EQ(node.values("RPG_GD"), "11/11/10 11/11/11");
}

TEST_F(Rollback, RefusesOverSomebodyElsesChangeUnlessForced) {
  apply({"allreduce"});
  node.set_flash("40", "RPG_TIME_RESET_P1=77");
  node.set_live("18", "rp_time_reset", "300");
  const std::string disturbed = node.snapshot();
  EXPECT_THAT(rollback(), Exits(3, {"changed rp_time_reset (next boot) to 77 on mlx5_3 (", "--force"}));
  EXPECT_EQ(node.snapshot(), disturbed);
  EXPECT_THAT(rollback({"--force"}), Exits(0, {"Forced"}));
  EXPECT_EQ(node.snapshot(), first);
}

TEST_F(Rollback, IsItselfAllOrNothing) {
  apply({"allreduce"});
  const std::string applied = node.snapshot();
  node.set_fault("40", "fault-write-lost");
  EXPECT_THAT(rollback(), Exits(4));
  EXPECT_EQ(node.snapshot(), applied);
  EXPECT_THAT(rollback(), Exits(0));
  EXPECT_EQ(node.snapshot(), first);
}

TEST_F(Rollback, FindsPortsByIdentityNotSlot) {
  node.set_flash("18", "RPG_TIME_RESET_P1=200");
  apply({"allreduce"});
  node.rig("swap", {"18", "4f"});
  node.rig("reboot");
  EXPECT_THAT(rollback(), Exits(0));
  EXPECT_THAT(node.rig("dump", {"RPG_TIME_RESET"}),
              ::testing::ContainsRegex("4f:00.0 RPG_TIME_RESET[_P1]* 200 100 200"));
}

TEST_F(Rollback, ReportsAPortThatHasLeftAndFinishesWhenItIsBack) {
  apply({"allreduce"});
  node.rig("remove", {"40"});
  EXPECT_THAT(rollback(), Exits(5, {"mlx5_3: the port", "has left", "rp_time_reset unknown 300 mlx5_3"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "300/300/300");
  node.rig("insert", {"40"});
  node.rig("reboot");
  EXPECT_THAT(rollback(), Exits(0));
  EXPECT_EQ(node.snapshot(), first);
}

TEST_F(Rollback, TakesBackWhatAReplacementCardInherited) {
  apply({"allreduce"});
  node.rig("replace", {"40"});
  node.rig("reboot");
  ASSERT_THAT(node.nictune({"agent", "--once"}), Exits(0, {"Put back rp_time_reset 300 -> 100"}));
  EXPECT_THAT(rollback(), Exits(0, {"mlx5_3 has been replaced"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "300/100/300 300/300/300");
}

TEST_F(Rollback, LeavesOutACardThatCannotBeReadOnlyIfForced) {
  apply({"allreduce"});
  node.set_fault("40", "fault-read-only");
  EXPECT_THAT(rollback(), Exits(3, {"read-only", "With --force"}));
  EXPECT_THAT(rollback({"--force"}), Exits(5, {"Not restored"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "300/300/100 300/300/300");
}

TEST_F(Rollback, ToAnEntryIsOneTransactionAndCanItselfBeUndone) {
  const std::string kept = apply({"allreduce"});
  const std::string then = node.snapshot();
  EXPECT_THAT(rollback(), Exits(0));
  apply({"long-haul"});
  node.rig("reboot");
  apply({"--set", "rp_gd=10", "--live-only"});
  const std::string latest = node.snapshot();
  const std::size_t writes = node.flash_writes();
  const Json back = node.json({"rollback", "--to", kept});
  EXPECT_EQ(node.snapshot(), then);
  EXPECT_EQ(node.flash_writes(), writes + 3);
  EXPECT_EQ(node.json({"diff"})["wanted"], Json({"rp_time_reset=100"}));
  EXPECT_EQ(node.json({"history", kept})["status"], "applied");
  EXPECT_THAT(rollback({back["entry"].dump()}), Exits(0));
  EXPECT_EQ(node.snapshot(), latest);
}

TEST_F(Rollback, ToAnEntryNeedsForceForAnExternalChangeInBetween) {
  const std::string kept = apply({"allreduce"});
  const std::string then = node.snapshot();
  node.set_flash("40", "RPG_GD_P1=10");
  EXPECT_THAT(rollback({"--to", kept}), Exits(3, {"rp_gd (next boot) to 10 on mlx5_3"}));
  EXPECT_THAT(rollback({"--to", kept, "--force"}), Exits(0));
  EXPECT_EQ(node.snapshot(), then);
}

TEST_F(Rollback, RestoresTheCnpPriorityAndItsModeAsAPair) {
  node.set_live("18", "np_cnp_prio_mode", "1");
  node.set_live("18", "np_cnp_prio", "0");
  const std::string by_mode = node.snapshot();
  apply({"--set", "np_cnp_prio=5"});
  EXPECT_EQ(node.read("sys/kernel/debug/mlx5/0000:18:00.0/cc_params/np_cnp_prio_mode"), "0");
  EXPECT_THAT(rollback(), Exits(0));
  EXPECT_EQ(node.read("sys/kernel/debug/mlx5/0000:18:00.0/cc_params/np_cnp_prio_mode"), "1");
  EXPECT_EQ(node.snapshot(), by_mode);
}

}  // namespace nictune::testing
