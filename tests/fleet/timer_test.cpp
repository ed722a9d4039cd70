// The nodes' confirm timers under a head.
#include "tests/fleet/fleet_test.h"

namespace nictune::testing {
namespace {

std::string deadline_on(const NodeView& node) {
  for (const std::string& file : list_folder(node.root() / "run/nictune")) {
    if (file.starts_with("deadline-") && !contains(file, ".")) return node.read("run/nictune/" + file);
  }
  return "";
}

TEST(FleetTimers, AreRenewedPastAHungNodeAndRunOutWhenTheHeadDies) {
  VirtualFleet fleet({.nodes = 2, .config = "lease = \"16s\""});
  fleet.trap(2, "renew", fleet.pause("hung") + "; exit");
  Background head(fleet.command(fleet.apply({"--waves", "100%", "--health", fleet.pause("wave")})));
  fleet.await("wave");
  // The hung node's timer runs out, so a whole lease has passed.
  EXPECT_TRUE(becomes(fleet, "new old"));
  const std::string deadline = deadline_on(fleet.node(1));
  EXPECT_TRUE(eventually([&] { return deadline_on(fleet.node(1)) != deadline; }));
  EXPECT_EQ(fleet.states(), "new old");

  kill_at(fleet, "wave", head);
  EXPECT_TRUE(becomes(fleet, "old old"));
  EXPECT_THAT(fleet({"resume"}), Exits(0, {"is rolled back."}));
  EXPECT_EQ(newest(fleet.node(1), "revert").at("reason"), "not confirmed in time");
}

TEST(FleetTimers, ConfirmWithinLeavesTheDecisionToFleetConfirm) {
  VirtualFleet fleet({.nodes = 2});
  const Ran ran = fleet(fleet.apply({"--confirm-within", "1h"}));
  EXPECT_THAT(ran, Exits(0, {"unless you confirm it"}));
  EXPECT_EQ(newest(fleet.node(2), "apply").at("status"), "pending");
  EXPECT_GT(std::stod(deadline_on(fleet.node(2))) - uptime().count(), 3000);  // the hour, not the lease
  EXPECT_THAT(fleet({"resume"}), Exits(3, {"waiting to be confirmed"}));

  EXPECT_THAT(fleet.follow(ran), Exits(0, {"gpu[0001-0002] (2): applied", "is committed."}));
  EXPECT_EQ(newest(fleet.node(2), "apply").at("status"), "applied");
  EXPECT_EQ(deadline_on(fleet.node(2)), "");
  EXPECT_EQ(fleet.states(), "new new");
}

TEST(FleetTimers, ALateConfirmIsRefused) {
  VirtualFleet fleet({.nodes = 2});
  ASSERT_THAT(fleet(fleet.apply({"--confirm-within", "1s"})), Exits(0));
  ASSERT_TRUE(becomes(fleet, "old old"));
  EXPECT_THAT(fleet({"confirm"}), Exits(3, {"Too late.", "is rolled back."}));
  EXPECT_EQ(fleet.last_entry().at("status"), "undone");
  EXPECT_EQ(fleet.states(), "old old");
}

}  // namespace
}  // namespace nictune::testing
