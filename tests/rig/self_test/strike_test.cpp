#include "tests/rig/self_test/scratch.h"

namespace rig {
namespace {

// The victim's steps are three forks, and then the worker's three letters.
class Strikes : public OneCard {
 protected:
  std::string letters_after(const std::string& options) const {
    run("nictune-rig strike " + options + " -- rig-victim letters");
    return must("cat letters");
  }
};

TEST_F(Strikes, CountTheStepsOfForksAndThreads) {
  EXPECT_EQ(must("nictune-rig strike -- rig-victim letters; cat letters"), "strike: steps=6 struck=no\nabc");
}

TEST_F(Strikes, CountNothingInsideATool) {
  EXPECT_EQ(must("nictune-rig strike -- sh -c \"" + set_100 + " >out; true\""), "strike: steps=1 struck=no\n");
}

TEST_F(Strikes, KillJustBeforeTheStep) {
  EXPECT_EQ(letters_after("--at 4"), "RS");
  EXPECT_EQ(letters_after("--at 6"), "abRS");
  EXPECT_EQ(letters_after("--at 5 --then 2"), "aR");
  EXPECT_EQ(letters_after("--at 5 --action kill-all"), "a");
}

TEST_F(Strikes, SignalOnlyTheCallersGroup) {
  for (const auto& [action, status] : {std::pair("interrupt", 130), std::pair("hangup", 129)}) {
    const std::string strike = std::string("nictune-rig strike --at 2 --action ") + action;
    EXPECT_EQ(run(strike + " -- rig-victim letters").status, status);
    EXPECT_EQ(must("cat letters"), "abc");
  }
}

TEST_F(Strikes, FailOrDropWrites) {
  EXPECT_EQ(letters_after("--at 5 --fail-writes /letters"), "a");
  EXPECT_EQ(run("nictune-rig strike --fail-writes /out -- sh -c 'echo lost >out'").status, 1);
  EXPECT_EQ(must("nictune-rig strike --drop-writes /out -- sh -c 'echo lost >out' 2>log; cat out"), "");
}

TEST_F(Strikes, NeverLeaveALiveFileEmpty) {
  const std::string write = " -- sh -c 'echo 50 >n/sys/kernel/debug/mlx5/0000:18:00.0/cc_params/rp_time_reset'";
  EXPECT_EQ(run("nictune-rig strike --at 1" + write).status, 137);
  EXPECT_EQ(layers(), "300 300 300");
  must("nictune-rig strike" + write);
  EXPECT_EQ(layers(), "50 300 300");
}

TEST_F(Strikes, WaitForAnOrphanedToolUnlessThePowerIsCut) {
  // Step 1 launches the tool, and step 2 comes once the tool talks to the card.
  must("echo -1 >$card/fault-write-hang; echo \"" + set_100 + " >out &\" >script");
  must("echo \"until read line <$card/commands.log; do :; done; echo\" >>script");
  const std::string boot = must("cat n/proc/sys/kernel/random/boot_id");
  EXPECT_EQ(run("nictune-rig strike --at 2 --action power-cut --root n -- sh script").status, 137);
  EXPECT_NE(must("cat n/proc/sys/kernel/random/boot_id"), boot);
  EXPECT_EQ(layers(), "300 300 300");

  must("echo 200 >$card/hang-ms; : >$card/commands.log");
  EXPECT_EQ(run("nictune-rig strike --at 2 --action kill-all -- sh script").status, 137);
  EXPECT_EQ(layers(), "300 300 100");
}

TEST_F(Strikes, WaitForATimerOrLeaveIt) {
  EXPECT_EQ(must("nictune-rig strike --leave-after 0.1 -- rig-victim letters 1 2>log; cat letters"), "abc");
  EXPECT_EQ(must("nictune-rig strike -- rig-victim waited 1 2>log; cat waited letters"), "abcTabcT");
  EXPECT_EQ(run("nictune-rig strike --timeout 0.1 -- rig-victim letters 30").status, 124);
}

}  // namespace
}  // namespace rig
