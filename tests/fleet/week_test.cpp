#include "tests/fleet/fleet_test.h"

namespace nictune::testing {
namespace {

void boot(const VirtualFleet& fleet, int node) {
  fleet.node(node).rig("reboot");
  EXPECT_THAT(fleet.node(node).nictune({"agent", "--once"}), Exits(0));
}

TEST(AnOperatorsWeek, NeedsNoOverride) {
  VirtualFleet fleet({.nodes = 4, .cards = 2, .over_ssh = true});
  const Strings diff{"diff", "-w", fleet.all()};

  // Tuesday: a job on two of the nodes is slow.
  const Json diagnosis = fleet.json({"diagnose", "-w", "gpu[0001-0002]", "--expected-busbw", "370", "--", "nictune-rig",
                                     "nccl", fleet.node(1).root(), fleet.node(2).root(), "--seconds", "1"});
  ASSERT_EQ(diagnosis.at("verdict"), "over-reacting");

  // Saturday: one node is down; the others get firmware and reboot, and then the profile.
  fleet.cut_off(4);
  for (const int node : {1, 2, 3}) {
    fleet.node(node).rig("upgrade", {"28.99.1000"});
    boot(fleet, node);
  }
  const Strings apply{"apply", "allreduce", "-w", fleet.all(), "--evidence", diagnosis.at("run"), "-m", "OPS-42"};
  EXPECT_THAT(fleet(apply + Strings{"--dry-run"}),
              Exits(3, {"Firmware has changed since the evidence", "gpu0004 cannot take part"}));
  const Ran applied = fleet(apply + Strings{"--yes", "--skip-failed", "--confirm-within", "30m"});
  ASSERT_THAT(applied, Exits(0, {"Left out: gpu0004."}));
  const std::string id = fleet.last_run();
  const Ran confirmed = fleet.follow(applied);
  ASSERT_THAT(confirmed, Exits(0, {"committed, without gpu0004"}));
  boot(fleet, 1);
  EXPECT_EQ(fleet.states(), "new new new old");
  EXPECT_THAT(fleet(diff), Exits(1, {"gpu[0001-0003] (3): matches", "gpu0004 (1): unknown"}));

  // Sunday: the straggler is back; a NIC is replaced, and a node re-imaged.
  fleet.reconnect(4);
  EXPECT_THAT(fleet.follow(confirmed), Exits(0, {"gpu0004 (1): applied just now"}));
  fleet.node(2).rig("replace", {"40"});
  boot(fleet, 2);
  fleet.node(3).rig("reimage");
  boot(fleet, 3);
  const Ran drifted = fleet(diff);
  EXPECT_THAT(drifted, Exits(1, {"gpu0002 (1): differs", "do not agree"}));
  EXPECT_THAT(fleet.follow(drifted), Exits(0, {"gpu[0002-0003] (2): applied just now"}));
  EXPECT_EQ(fleet.states(), "new new new new");
  EXPECT_THAT(fleet(diff), Exits(0, {"gpu[0001-0004] (4): matches"}));

  // Monday: the change has to go.
  EXPECT_THAT(fleet({"rollback", "-m", "OPS-43"}), Exits(0, {"is rolled back."}));
  EXPECT_EQ(fleet.states(), "old old old old");
  for (const int node : {2, 3}) boot(fleet, node);
  EXPECT_EQ(fleet.states(), "old old old old");
  EXPECT_THAT(fleet(diff), Exits(0, {"gpu[0001-0004] (4): matches"}));

  // The audit.
  const Ran audit = fleet({"history", "--knob", "rp_time_reset", "--limit", "0"});
  EXPECT_THAT(audit, Exits(0, {id, "OPS-42", "OPS-43", "300 -> 100", "100 -> 300", "(from the head's record)"}));
  EXPECT_THAT(audit.out, Not(HasSubstr("override")));
  EXPECT_THAT(fleet({"history", id}), Exits(0, {"applying on gpu0004", "OPS-43"}));
  EXPECT_THAT(fleet({"history", "--verify"}), Exits(0, {"is intact"}));
  for (const int node : {1, 2, 3, 4}) EXPECT_THAT(fleet.node(node).nictune({"history", "--verify"}), Exits(0));
}

}  // namespace
}  // namespace nictune::testing
