#include <chrono>

#include "tests/rig/self_test/scratch.h"

namespace rig {
namespace {

using Faults = OneCard;

TEST_F(Faults, AnErrorFailsOnlyTheNthWrite) {
  must("echo 2 >$card/fault-write-error; $tools/mstconfig -y -d 0000:18:00.0 set RPG_TIME_RESET_P1=50");
  EXPECT_EQ(run(set_100).status, 3);
  EXPECT_EQ(layers(), "300 300 50");
  must(set_100);
  EXPECT_EQ(layers(), "300 300 100");
}

TEST_F(Faults, ALostWriteIsAcknowledged) {
  EXPECT_THAT(must("echo -1 >$card/fault-write-lost;" + set_100 + ";" + set_100), HasSubstr("Done!"));
  EXPECT_EQ(layers(), "300 300 300");
}

TEST_F(Faults, ACorruptWriteChangesAnotherKnob) {
  must("echo 1 >$card/fault-write-corrupt;" + set_100);
  EXPECT_EQ(layers(), "300 300 100");
  EXPECT_EQ(layers("RPG_HAI_RATE"), "50 50 51");
}

TEST_F(Faults, AHungWriteLandsLate) {
  const auto start = std::chrono::steady_clock::now();
  must("echo 1 >$card/fault-write-hang; echo 300 >$card/hang-ms;" + set_100);
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(300));
  EXPECT_EQ(layers(), "300 300 100");
}

TEST_F(Faults, AKilledToolHoldsTheSemaphoreUntilAReboot) {
  must("echo 1 >$card/fault-write-hang;" + set_100 +
       " & until grep -q '9024 write' $card/commands.log; do sleep 0.01; done; kill -9 $!");
  const std::string is_free = "cmp -n 4 $card/semaphore /dev/zero";
  EXPECT_EQ(run(is_free).status, 1);
  must("nictune-rig reboot n;" + is_free);
}

TEST_F(Faults, TheCallerIsKilledAfterTheWrite) {
  EXPECT_EQ(run("echo 1 >$card/fault-kill-caller;" + set_100 + "; true").status, 137);
  EXPECT_EQ(layers(), "300 300 100");
}

TEST_F(Faults, AReadOnlyCardRefuses) {
  EXPECT_EQ(run("echo 1 >$card/fault-read-only;" + set_100).status, 3);
  EXPECT_EQ(layers(), "300 300 300");
}

TEST_F(Faults, ACardThatNeedsAPowerCycleIgnoresAReboot) {
  EXPECT_THAT(must("echo 1 >$card/fault-power-cycle;" + set_100 + "; nictune-rig reboot n"), HasSubstr("power cycle"));
  EXPECT_EQ(layers(), "300 300 100");
  must("rm $card/fault-power-cycle; nictune-rig reboot n");
  EXPECT_EQ(layers(), "100 100 100");
}

TEST_F(Faults, AFailedDcbWriteChangesNothing) {
  const std::string before = must("nictune-rig snapshot n");
  run("touch n/netdev/enp24s0f0np0/fault-dcb-error; $tools/dcb pfc set dev enp24s0f0np0 prio-pfc 4:on");
  EXPECT_EQ(must("nictune-rig snapshot n"), before);
}

}  // namespace
}  // namespace rig
