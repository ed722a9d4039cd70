#include "tests/rig/self_test/scratch.h"

namespace rig {
namespace {

using Nodes = Scratch;

TEST_F(Nodes, AreWritableOnlyByTheirOwner) {
  EXPECT_EQ(must("umask 0; nictune-rig new n --cards 1; $tools/mstconfig -y -d 0000:18:00.0 set RPG_GD_P1=10 >out;"
                 "nictune-rig traffic n 0 healthy; nictune-rig reboot n; find n -perm /022 ! -type l"),
            "");
}

TEST_F(Nodes, LackTheParametersThatAreLeftOut) {
  must("nictune-rig new n --cards 1 --without RPG_MAX_RATE; $tools/mstconfig -d 0000:18:00.0 q RPG_GD_P1");
  EXPECT_THAT(run("$tools/mstconfig -d 0000:18:00.0 q RPG_MAX_RATE_P1").output, HasSubstr("doesn't support"));
}

TEST_F(Nodes, UnderLockdownNeedTheAccessModule) {
  must("nictune-rig new n --cards 1 --lockdown; nictune-rig new m --cards 1 --lockdown --access-module");
  EXPECT_EQ(run("$tools/mstconfig -d 0000:18:00.0 q RPG_GD_P1").status, 3);
  EXPECT_EQ(run("m/usr/bin/mstconfig -d 0000:18:00.0 q RPG_GD_P1").status, 0);
  EXPECT_EQ(must("nictune-rig dump m RPG_GD"), "0000:18:00.0 RPG_GD - 11 11\n");
}

TEST_F(Nodes, OfAFleetShareNoState) {
  const std::string before = must("nictune-rig fleet f 2 --cards 1; nictune-rig snapshot f/node0002");
  must("mv f/node0001 n; $tools/mstconfig -y -d 0000:18:00.0 set RPG_GD_P1=10; nictune-rig reboot n");
  must("$tools/dcb pfc set dev enp24s0f0np0 prio-pfc 4:on; nictune-rig traffic n 0.01 healthy");
  EXPECT_EQ(must("nictune-rig snapshot f/node0002"), before);
  EXPECT_EQ(must("cat f/node0002/sys/class/infiniband/mlx5_0/ports/1/counters/port_xmit_data"), "0\n");
  EXPECT_EQ(run("cmp n/sys/class/infiniband/mlx5_0/node_guid f/*/sys/class/infiniband/mlx5_0/node_guid").status, 1);
}

TEST_F(Nodes, CardsTakeTheirFlashAndIdentityWithThem) {
  must("nictune-rig new n --cards 2; $tools/mstconfig -y -d 0000:18:00.0 set RPG_GD_P1=10");
  const std::string guid = must("cat n/sys/class/infiniband/mlx5_0/node_guid");
  EXPECT_EQ(must("nictune-rig swap n 18 40; nictune-rig remove n 18; nictune-rig dump n RPG_GD"),
            "0000:40:00.0 RPG_GD 10 10 10\n");
  EXPECT_EQ(must("cat n/sys/class/infiniband/mlx5_3/node_guid"), guid);
  EXPECT_EQ(must("nictune-rig replace n 40; nictune-rig dump n RPG_GD"), "0000:40:00.0 RPG_GD 11 11 11\n");
  EXPECT_NE(must("cat n/sys/class/infiniband/mlx5_3/node_guid"), guid);
}

TEST_F(OneCard, RebootKillsOnlyItsOwnProcesses) {
  EXPECT_THAT(must("nictune-rig new m --cards 1; mkdir n/run; mkfifo never\n"
                   "sh -c 'touch own; read line <never' sh --root n & own=$!\n"
                   "sh -c 'touch other; read line <never' sh --root m & other=$!\n"
                   "until [ -e own ] && [ -e other ]; do sleep 0.01; done\n"
                   "nictune-rig reboot n; echo >never; [ ! -e n/run ]\n"
                   "wait $other; wait $own || echo own ended with $?"),
              HasSubstr("own ended with 137"));
}

TEST_F(OneCard, TrafficAddsRateTimesSeconds) {
  must("nictune-rig traffic n 0.05 under-reacting np_cnp_sent=1000");
  EXPECT_EQ(must("cat n/sys/class/infiniband/mlx5_0/ports/1/hw_counters/np_cnp_sent"), "50\n");
  EXPECT_THAT(must("$tools/ethtool -S enp24s0f0np0"), HasSubstr("rx_prio3_pause_duration: 5000\n"));
}

TEST_F(OneCard, TheBenchmarkFollowsTheLiveKnobs) {
  const std::string peak = "nictune-rig nccl n --noise 0 --gain rp_gd=10:5 | awk '$1 == 2^33 {print $8}'";
  EXPECT_EQ(must(peak), "200.00\n");
  EXPECT_EQ(must("echo 10 >n/sys/kernel/debug/mlx5/0000:18:00.0/cc_params/rp_gd;" + peak), "210.00\n");
}

}  // namespace
}  // namespace rig
