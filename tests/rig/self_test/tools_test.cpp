#include "tests/rig/self_test/scratch.h"

namespace rig {
namespace {

using Wrappers = Scratch;

TEST_F(Wrappers, NeverRunTheToolWithoutTheVirtualHardware) {
  must("printf '#!/bin/sh\\necho ran\\n' >tool; chmod +x tool; nictune-rig new n --cards 1 --mstconfig tool");
  EXPECT_EQ(must("$tools/mstconfig"), "ran\n");
  for (const std::string damage : {"echo junk >n/rig/devices.so", "rm n/rig/devices.so"}) {
    must(damage);
    const Result result = run("$tools/mstconfig");
    EXPECT_EQ(result.status, 126) << damage;
    EXPECT_THAT(result.output, Not(HasSubstr("ran\n"))) << damage;
  }
}

TEST_F(Wrappers, AreRefusedForAToolThatIgnoresPreloads) {
  const Result result = run("nictune-rig new n --mstconfig \"$(command -v nictune-rig)\"");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.output, HasSubstr("would reach real devices"));
}

TEST_F(Wrappers, BecomeTheToolAndKeepDescriptorThree) {
  must("nictune-rig new n --cards 1 --mstconfig /bin/sh");
  EXPECT_EQ(must("$tools/mstconfig -c 'echo $$ >&3' 3>pid & wait; [ $! = \"$(cat pid)\" ] && echo same"), "same\n");
}

TEST_F(OneCard, KeepsQosThroughDcbUntilAReboot) {
  const std::string before = must("nictune-rig snapshot n");
  must("$tools/dcb pfc set dev enp24s0f0np0 prio-pfc 4:on; $tools/dcb app replace dev enp24s0f0np0 dscp-prio 26:4");
  EXPECT_THAT(must("$tools/dcb -N app show dev enp24s0f0np0"), HasSubstr(" 26:4"));
  EXPECT_THAT(must("$tools/ethtool -S enp24s0f0np0"), HasSubstr("rx_prio4_pause_duration"));
  EXPECT_EQ(must("cat n/netdev/enp24s0f0np0/link-bounces.log"), "pfc\n");
  EXPECT_NE(must("nictune-rig snapshot n"), before);
  EXPECT_EQ(must("nictune-rig reboot n; nictune-rig snapshot n"), before);
}

TEST_F(OneCard, ListsAJobThroughRdma) {
  EXPECT_THAT(must("nictune-rig job n --name train; $tools/rdma resource show qp"), HasSubstr("pid 4242 comm train"));
  EXPECT_THAT(must("nictune-rig job n --stop; $tools/rdma resource show qp"), Not(HasSubstr("pid")));
}

TEST_F(OneCard, RunsTheCallsOfABaseline) {
  must("nictune-rig baselines n floor-apply RPG_TIME_RESET_P1=100");
  EXPECT_EQ(must("cut -d' ' -f4 n/rig/calls.log"), "q\n-y\nq\n");
  EXPECT_EQ(layers(), "300 300 100");
  EXPECT_EQ(run("nictune-rig baselines n floor-read NO_SUCH_KNOB=1").status, 1);
}

}  // namespace
}  // namespace rig
