#include "tests/crash/stage.h"

namespace nictune::testing {
namespace {

class Pending : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_THAT(node.nictune(kTune + Strings{"--confirm-within", "10m"}), Exits(0, {"unless you confirm"}));
    ASSERT_EQ(time_reset_of(node), "100/300/100");
  }

  // The process that sleeps until the deadline.
  pid_t await_timer(pid_t other_than = 0) const {
    std::vector<pid_t> found;
    if (!eventually([&] { return (found = processes_on(node, "nictune")).size() == 1 && found[0] != other_than; })) {
      throw std::runtime_error("no timer runs");
    }
    return found[0];
  }

  bool gets_undone() const {
    return eventually([&] { return story_of(node) == Strings{"apply undone", "revert applied"}; }) &&
           node.snapshot() == before;
  }

  const VirtualNode node{kTwoCards};
  const std::string before = node.snapshot();
};

TEST(Confirm, AChangeUndoesItselfAfterItsCallerHasGoneAndALateConfirmFails) {
  const VirtualNode node(kTwoCards);
  const std::string before = node.snapshot();
  ASSERT_THAT(node.nictune(kTune + Strings{"--confirm-within", "0.5s"}), Exits(0));
  EXPECT_TRUE(eventually([&] { return processes_on(node, "nt-watcher").empty(); }));
  EXPECT_EQ(node.snapshot(), before);
  EXPECT_EQ(node.entries().at(0).at("reason"), "not confirmed in time");
  EXPECT_THAT(node.nictune({"confirm"}), Exits(3, {"too late", "not confirmed in time"}));
  EXPECT_THAT(story_of(node), ElementsAre("apply undone", "revert applied", "refusal recorded"));
}

TEST(Confirm, ThePlanSaysWhenNoBootUnitWouldActOnAReboot) {
  const VirtualNode node(kTwoCards);
  const Strings plan = kTune + Strings{"--confirm-within", "10m", "--dry-run"};
  EXPECT_THAT(node.nictune(plan), Exits(0, {"nictune.service is not enabled"}));
  node.write("etc/systemd/system/multi-user.target.wants/nictune.service", "");
  EXPECT_THAT(node.nictune(plan).said(), Not(HasSubstr("nictune.service")));
  EXPECT_THAT(node.nictune({"confirm"}), Exits(3, {"no change is waiting"}));
}

TEST_F(Pending, RefusesAnotherChangeUntilItIsConfirmedAndThenOutlastsAReboot) {
  EXPECT_THAT(node.force_apply({"long-haul"}), Exits(3, {"entry 1", "is pending"}));
  EXPECT_THAT(node.nictune({"confirm"}), Exits(0, {"Confirmed entry 1"}));
  EXPECT_THAT(node.nictune({"confirm"}), Exits(0, {"Already confirmed"}));
  EXPECT_TRUE(eventually([&] { return processes_on(node, "nt-watcher").empty(); }));
  node.rig("reboot");
  EXPECT_THAT(node.nictune({"recover"}), Exits(0, {"Nothing to recover"}));
  EXPECT_EQ(time_reset_of(node), "100/100/100");
}

TEST_F(Pending, AKilledTimerIsReplacedAndAShutdownEndsItsWait) {
  const pid_t first = await_timer();
  kill(first, SIGKILL);
  const pid_t second = await_timer(first);
  EXPECT_THAT(story_of(node), ElementsAre("apply pending"));
  kill(second, SIGTERM);
  EXPECT_TRUE(gets_undone());
}

TEST_F(Pending, RecoverRestartsATimerThatDiedWithItsWatcher) {
  const pid_t first = await_timer();
  kill(parent_of(first), SIGKILL);
  kill(first, SIGKILL);
  EXPECT_THAT(node.nictune({"recover"}), Exits(0, {"is pending"}));
  kill(await_timer(first), SIGTERM);
  EXPECT_TRUE(gets_undone());
}

TEST_F(Pending, ARebootCountsAsExpiry) {
  node.rig("reboot");
  EXPECT_THAT(node.nictune({"agent", "--once"}), Exits(0, {"Undid entry 1"}));
  EXPECT_EQ(time_reset_of(node), "300/100/300");
  EXPECT_THAT(node.nictune({"confirm"}), Exits(3, {"too late", "rebooted"}));
}

// No test may set the machine's wall clock, so this moves the other one: the wall clock says that there is time left.
TEST_F(Pending, ExpiresByTheClockSinceBootWhateverTheWallClockSays) {
  const auto later = [](const std::string& seconds) {
    return Strings{"unshare", "--fork", "--time", "--boottime", seconds};
  };
  if (run(later("1") + Strings{"true"}).exit != 0) GTEST_SKIP() << "needs a time namespace";
  EXPECT_THAT(run(later("700") + node.command({"confirm"})), Exits(3, {"too late"}));
  EXPECT_EQ(node.snapshot(), before);
}

}  // namespace
}  // namespace nictune::testing
