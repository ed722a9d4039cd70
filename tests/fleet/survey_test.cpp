// The fleet's read-only commands, and node sets.
#include "tests/fleet/fleet_test.h"

namespace nictune::testing {
namespace {

TEST(FleetSurvey, AlikeNodesFoldAndAnOddNicStandsOut) {
  VirtualFleet fleet({.nodes = 5, .cards = 2});
  fleet.node(3).set_flash("40", "RPG_AI_RATE_P1=41");
  fleet.cut_off(5);

  const Ran status = fleet({"status", "-w", fleet.all()});
  EXPECT_THAT(status,
              Exits(1, {"gpu[0001-0002,0004] (3): read", "gpu0005 (1): unknown: no reply", "5 nodes in 3 groups"}));
  const std::size_t odd = status.out.find("gpu0003 (1)");
  const std::string apart = status.out.substr(odd, status.out.find("gpu0005") - odd);
  EXPECT_EQ(split(apart, "\n").size(), 2) << apart;  // only what sets it apart
  EXPECT_THAT(apart, ::testing::ContainsRegex("rp_ai_rate .*41.* on mlx5_"));

  const Json diff = fleet.json({"diff", "firmware-default", "-w", fleet.all()});
  EXPECT_EQ(groups_of(diff), "gpu[0001-0002,0004]: matches; gpu0003: differs; gpu0005: unknown: no reply");
  EXPECT_EQ(diff.at("exit"), 1);
  EXPECT_THAT(fleet({"diff", "firmware-default", "-w", "gpu[0001-0002]"}), Exits(0, {"2 nodes in 1 group."}));
}

TEST(FleetSurvey, CheckFoldsAndNamesWhatFails) {
  VirtualFleet fleet;
  fleet.node(2).set_live("18", "np_cnp_dscp", "12");
  const Ran ran = fleet({"check", "-w", fleet.all()});
  EXPECT_THAT(ran, Exits(1, {"gpu[0001,0003] (2):", "gpu0002 (1): fails", "3 nodes in 2 groups"}));
  EXPECT_THAT(ran.out.substr(ran.out.find("gpu0002 (1)")), HasSubstr("12"));
}

TEST(FleetSurvey, DiffNoticesNodesThatDisagreeOnTheDesiredState) {
  VirtualFleet fleet({.nodes = 2});
  ASSERT_THAT(fleet(fleet.apply()), Exits(0));
  fleet.node(2).rig("reimage");
  const Ran ran = fleet({"diff", "-w", fleet.all()});
  EXPECT_THAT(ran, Exits(1, {"do not agree on the desired state"}));
  EXPECT_THAT(fleet.follow(ran), Exits(0));
  EXPECT_THAT(fleet({"diff", "-w", fleet.all()}), Exits(0, {"gpu[0001-0002] (2): matches"}));
}

TEST(FleetSurvey, ANodeWhoseLockAnOperatorHoldsIsUnknown) {
  VirtualFleet fleet({.nodes = 1});
  Background burn({"flock", fleet.node(1).write("run/nictune/lock", ""), "sh", "-c", fleet.pause("burn")});
  fleet.await("burn");
  EXPECT_THAT(fleet({"diff", "firmware-default", "-w", fleet.all()}), Exits(1, {"partly unknown", "is locked by"}));
  EXPECT_EQ(fleet.node(1).launches(), 0);
}

TEST(FleetSurvey, NodesThatHangAreUnknownAfterTheTimeout) {
  VirtualFleet fleet({.nodes = 2, .config = "timeout = \"1s\""});
  for (const int node : {1, 2}) fleet.trap(node, "any", "exec sleep 60");
  EXPECT_THAT(fleet({"status", "-w", fleet.all()}),
              Exits(1, {"gpu[0001-0002] (2): unknown: no reply command timeout"}));
}

TEST(FleetHistory, SaysWhoChangedAKnobAnywhere) {
  VirtualFleet fleet;
  ASSERT_THAT(fleet(fleet.apply({"-m", "OPS-7"})), Exits(0));
  ASSERT_THAT(fleet.node(1).force_apply({"--set", "rp_ai_rate=40", "-m", "another knob"}), Exits(0));
  ASSERT_THAT(fleet.node(2).force_apply({"--set", "rp_time_reset=90", "-m", "by hand"}), Exits(0));
  fleet.node(3).set_flash("18", "RPG_TIME_RESET_P1=77");
  const Json rows = fleet.json({"history", "--knob", "rp_time_reset"}).at("rows");
  const std::string me = fleet.last_entry().at("actor").at("login");
  EXPECT_THAT(mapped(rows,
                     [](const Json& row) {
                       return join(Strings{row.at("nodes"), row.at("kind"), row.at("why"), row.at("who")}, "|");
                     }),
              ::testing::UnorderedElementsAre(::testing::StartsWith("gpu[0001-0003]|apply|OPS-7|" + me),
                                              "gpu0002|apply|by hand|" + me, "gpu0003|external||external"));
  fleet.cut_off(3);
  EXPECT_THAT(fleet({"history", "--knob", "rp_time_reset"}),
              Exits(1, {"(from the head's record)", "gpu0003 (1): unknown: no reply"}));
}

TEST(FleetHistory, IsWhatBlamePointsTo) {
  const VirtualFleet fleet({.nodes = 1});
  EXPECT_THAT(fleet({"blame", "-w", fleet.all()}), Exits(2, {"fleet history --knob KNOB"}));
}

TEST(NodeSets, MeanWhatClusterShellSays) {
  VirtualFleet fleet({.nodes = 1});
  const Path asked = fleet.path() / "asked";
  const NodeView head = fleet.add_head("lister", "echo %h >>" + asked.string() + " #");
  for (const char* set : {"a[08-11,13]-ib,login,r2n[9-10]", "a[1-7/3]", "a[1-5]!a3", "r[1-2]n[01-02]", "b2,b1,b1",
                          "a[098-101]", "n[1,01]"}) {
    std::filesystem::remove(asked);
    EXPECT_THAT(head.nictune({"fleet", "status", "-w", set}), Exits(1));
    const std::string expected = run({"nodeset", "-e", set}).out;
    const std::string reached = read_trimmed(asked).value_or("");
    EXPECT_THAT(split(reached), ::testing::UnorderedElementsAreArray(split(expected))) << set;
  }
  for (const char* set : {"a[1-", "a[3-1]", "a;b", "a[1-99999]", "a1!a1"}) {
    EXPECT_THAT(head.nictune({"fleet", "status", "-w", set}), Exits(2, {set}));
  }
}

TEST(NodeSets, AGroupComesFromClusterShellsConfiguration) {
  VirtualFleet fleet;
  fleet.write(".config/clustershell/groups.conf",
              "[Main]\ndefault: site\n[site]\nmap: test $GROUP = rack4 && echo 'gpu[0002-0003]'\n");
  EXPECT_THAT(run(fleet.command({"status", "-w", "@rack4"}), {.environment = {"HOME=" + fleet.path().string()}}),
              Exits(0, {"gpu[0002-0003] (2): read"}));
}

}  // namespace
}  // namespace nictune::testing
