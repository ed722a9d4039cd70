// `fleet resume` and `fleet rollback`.
#include "tests/fleet/fleet_test.h"

namespace nictune::testing {
namespace {

TEST(FleetResume, BringsInNodesThatWereDownOrAreNewAndRollbackTakesThemToo) {
  VirtualFleet fleet;
  fleet.cut_off(2);
  ASSERT_THAT(fleet(fleet.apply({"--skip-failed"}, "gpu[0001-0002]")), Exits(0));
  EXPECT_THAT(fleet({"resume"}), Exits(5, {"mixed: gpu0002"}));
  fleet.reconnect(2);
  EXPECT_THAT(fleet({"resume"}), Exits(0, {"gpu0002 (1): applied just now"}));
  EXPECT_THAT(fleet({"resume", "-w", "gpu0003"}), Exits(0, {"gpu0003 (1): applied just now"}));
  EXPECT_EQ(fleet.states(), "new new new");
  EXPECT_EQ(newest(fleet.node(3), "apply").at("details").at("gate").at("evidence_run"), fleet.last_run());
  EXPECT_THAT(fleet({"rollback"}), Exits(0, {"gpu[0001-0003] (3): rolled back"}));
  EXPECT_EQ(fleet.states(), "old old old");
}

TEST(FleetResume, ANewNodeThatIsDownDoesNotKeepTheRunMixed) {
  VirtualFleet fleet({.nodes = 2});
  ASSERT_THAT(fleet(fleet.apply({}, "gpu0001")), Exits(0));
  fleet.cut_off(2);
  const Ran ran = fleet({"resume", "-w", "gpu0002"});
  EXPECT_THAT(ran, Exits(5, {"mixed: gpu0002"}));
  EXPECT_THAT(fleet({"resume"}), Exits(0));
  fleet.reconnect(2);
  EXPECT_THAT(fleet.follow(ran), Exits(0));
  EXPECT_EQ(fleet.states(), "new new");
}

TEST(FleetResume, LeavesALaterApplyAlone) {
  VirtualFleet fleet({.nodes = 2});
  fleet.cut_off(2);
  ASSERT_THAT(fleet(fleet.apply({"--skip-failed"})), Exits(0));
  fleet.reconnect(2);
  ASSERT_THAT(fleet.node(2).force_apply({"--set", "rp_time_reset=80"}), Exits(0));
  EXPECT_THAT(fleet({"resume"}), Exits(0, {"gpu0002 (1): left alone"}));
  EXPECT_EQ(fleet.states(), "new 80/300/80");
}

TEST(FleetRollback, ADelayedApplyIsRefusedByTheNode) {
  VirtualFleet fleet({.nodes = 2});
  const Path delayed = fleet.path() / "request";
  fleet.trap(2, "apply", "printf %s \"$request\" >" + delayed.string() + "; exit");
  EXPECT_THAT(fleet(fleet.apply()), Exits(4, {"gpu0002: unknown: no reply", "is rolled back."}));
  EXPECT_THAT(fleet.node(2).nictune({"node"}, {.input = read_trimmed(delayed).value()}).out,
              HasSubstr("has been rolled back on this node"));
  EXPECT_EQ(fleet.node(2).flash_writes(), 0);
}

TEST(FleetRollback, WorksFromAnotherHead) {
  VirtualFleet fleet({.nodes = 2});
  ASSERT_THAT(fleet(fleet.apply()), Exits(0));
  const std::string id = fleet.last_run();
  const NodeView other = fleet.add_head("other-head");
  EXPECT_THAT(other.nictune({"fleet", "history", "-w", fleet.all()}), Exits(0, {id}));
  fleet.cut_off(2);
  const Ran ran = other.nictune({"fleet", "rollback", id, "-w", fleet.all()});
  EXPECT_THAT(ran, Exits(5, {"gpu0001 (1): rolled back", "mixed: gpu0002"}));
  fleet.reconnect(2);
  EXPECT_THAT(fleet.follow(ran), Exits(0));
  EXPECT_EQ(fleet.states(), "old old");

  const Ran resumed = fleet({"resume"});  // the first head still believes in its run
  EXPECT_THAT(resumed, Exits(5, {"has been rolled back on this node"}));
  EXPECT_EQ(fleet.states(), "old old");
  EXPECT_THAT(fleet.follow(resumed), Exits(0, {"is rolled back."}));
}

TEST(FleetRollback, NeitherAMistypedRunNorAnEmptyApplyHidesTheLastRun) {
  VirtualFleet fleet({.nodes = 1});
  ASSERT_THAT(fleet(fleet.apply()), Exits(0));
  EXPECT_THAT(fleet(fleet.apply()), Exits(0, {"Nothing to do"}));
  EXPECT_THAT(fleet({"rollback", "../../x"}), Exits(2, {"is not a run's id"}));
  EXPECT_THAT(fleet({"rollback", "20200101-000000-abcdef", "-w", fleet.all()}),
              Exits(2, {"none of these nodes has a record"}));
  EXPECT_EQ(fleet.states(), "new");
  EXPECT_THAT(fleet({"rollback"}), Exits(0));
  EXPECT_EQ(fleet.states(), "old");
}

TEST(FleetRollback, StopsAtSomebodyElsesChangeUntilItIsForced) {
  VirtualFleet fleet({.nodes = 2});
  ASSERT_THAT(fleet(fleet.apply()), Exits(0));
  fleet.node(2).set_flash("18", "RPG_TIME_RESET_P1=77");
  const Ran ran = fleet({"rollback"});
  EXPECT_THAT(ran, Exits(5, {"somebody has since changed rp_time_reset", "mixed: gpu0002"}));
  EXPECT_EQ(fleet.states(), "old 100/300/77");
  EXPECT_THAT(fleet.follow(ran), Exits(0));
  EXPECT_EQ(fleet.states(), "old old");
}

}  // namespace
}  // namespace nictune::testing
