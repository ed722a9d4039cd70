#include "tests/support/expectations.h"

namespace nictune::testing {

class Qos : public ::testing::Test {
 protected:
  Ran apply(const Strings& arguments) const { return node.force_apply(arguments); }
  std::string bounces() const { return node.read("netdev/enp24s0f0np0/link-bounces.log"); }

  const VirtualNode node{{"--cards", "2", "--qos", "factory"}};
  const std::string first = node.snapshot();
  const Path pods = node.write("pods.toml", "extends = 'lossless'\nknobs.rp_time_reset = 100\n");
};

TEST_F(Qos, IsSetWithTheKnobsAndRolledBackExactly) {
  EXPECT_THAT(apply({pods}), Exits(0, {"mtu 1500 9000 mlx5_[0,3]: QoS, DROPS THE LINK", "dscp26_prio none 3",
                                       "dscp48_prio none 6", "pfc_prio3 0 1"}));
  EXPECT_THAT(run({node.root() / "usr/bin/dcb", "-N", "app", "show", "dev", "enp24s0f0np0"}), Exits(0, {"26:3 48:6"}));
  EXPECT_THAT(apply({pods}), Exits(0, {"Nothing to do"}));
  EXPECT_EQ(bounces(), "pfc");
  EXPECT_THAT(node.nictune({"rollback"}), Exits(0));
  EXPECT_EQ(node.snapshot(), first);
}

TEST_F(Qos, AWriteThatDcbOverlooksUndoesTheKnobsToo) {
  node.write("netdev/enp64s0f0np0/fault-dcb-error", "");
  EXPECT_THAT(apply({pods}), Exits(4, {"mlx5_3", "reads back as"}));
  EXPECT_EQ(node.snapshot(), first);
}

TEST_F(Qos, WillNotDropALinkThatAJobOrTrafficUses) {
  node.rig("job", {"--name", "python3", "--only", "40"});
  EXPECT_THAT(apply({pods}), Exits(3, {"mlx5_3: in use by python3 (pid 4242)", "--disrupt"}));
  node.rig("job", {"--stop"});
  node.rig("traffic", {"600", "healthy", "--detach"});
  EXPECT_THAT(apply({pods}), Exits(3, {"carrying traffic"}));
  EXPECT_EQ(node.snapshot(), first);
  EXPECT_THAT(apply({pods, "--disrupt"}), Exits(0));
}

TEST_F(Qos, ARollbackOnABusyPortLeavesWhatDropsTheLinkForLater) {
  ASSERT_THAT(apply({pods}), Exits(0));
  node.rig("job");
  EXPECT_THAT(node.nictune({"rollback"}), Exits(5, {"Not restored", "mtu 9000 1500", "rollback 1 --disrupt"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "300/300/300");
  EXPECT_EQ(bounces(), "pfc");
  EXPECT_THAT(node.nictune({"rollback", "--disrupt"}), Exits(0));
  EXPECT_EQ(node.snapshot(), first);
}

TEST_F(Qos, WhatTheAgentPutBackIsStillUndoneByRollback) {
  ASSERT_THAT(apply({pods}), Exits(0));
  const std::string applied = node.snapshot();
  node.rig("reboot");
  ASSERT_THAT(node.nictune({"agent", "--once"}), Exits(0));
  EXPECT_EQ(node.snapshot(), applied);
  EXPECT_THAT(node.nictune({"rollback"}), Exits(0));
  EXPECT_EQ(node.snapshot(), first);
}

}  // namespace nictune::testing
