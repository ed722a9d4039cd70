// `fleet diagnose` and `fleet trial`, and the gate that they open.
#include "tests/fleet/fleet_test.h"

namespace nictune::testing {
namespace {

TEST(FleetDiagnose, SamplesOneWindowEvenWithAFanOutOfOne) {
  VirtualFleet fleet({.clush_options = {"-f", "1"}});
  load(fleet, {2, 3}, {"over-reacting"});
  // The first node is loaded only between its own start step and the last node's, which is before the shared window.
  fleet.trap(3, "start-sampling",
             fmt::format("nictune-rig traffic {} 0.2 under-reacting", fleet.node(1).root().string()));
  const Json result = fleet.json(diagnose_slow_job(fleet.all()));
  EXPECT_EQ(result.at("idle"), "gpu0001");
  EXPECT_EQ(result.at("verdict"), "over-reacting");
  for (const int node : {1, 2, 3}) {
    const Json entry = newest(fleet.node(node), "diagnosis");
    EXPECT_EQ(entry.at("run"), result.at("run"));
    EXPECT_EQ(entry.at("summary"), node == 1 ? "inconclusive" : "over-reacting");
  }
}

TEST(FleetDiagnose, EveryNodeSeesAShortBenchmarkWithAFanOutOfOne) {
  VirtualFleet fleet({.clush_options = {"-f", "1"}});
  const Json result = fleet.json({"diagnose", "-w", fleet.all(), "--expected-busbw", "370", "--", "nictune-rig", "nccl",
                                  fleet.nodes_folder(), "--seconds", "1"});
  EXPECT_EQ(result.at("idle"), "");
  EXPECT_EQ(result.at("verdict"), "over-reacting");
  EXPECT_NEAR(result.at("busbw").get<double>(), 200, 20);
}

TEST(FleetDiagnose, SumsShowCnpsLostInTheFabricAndCloseTheGate) {
  VirtualFleet fleet({.nodes = 2});
  load(fleet, {1, 2}, {"cnp-loss"});
  const Json result = fleet.json(diagnose_slow_job(fleet.all()));
  EXPECT_EQ(result.at("verdict"), "not-dcqcn");
  EXPECT_THAT(result.value("rule", ""), HasSubstr("of the CNPs that these nodes sent never arrived"));
  EXPECT_NEAR(result.value("cnps_handled_per_second", 0.0) / result.value("cnps_sent_per_second", 0.0), 0.1, 0.05);
  const Ran refused = fleet({"apply", "allreduce", "-w", fleet.all(), "--yes"});
  EXPECT_THAT(refused, Exits(3, {"gpu[0001-0002] (2): refused", "found not-dcqcn"}));
  EXPECT_THAT(fleet.follow(refused).out, HasSubstr("2 nodes in 1 group"));
}

TEST(FleetDiagnose, NamesAnOutlyingNodeAndRail) {
  VirtualFleet fleet({.cards = 2});
  load(fleet, {1, 2}, {"over-reacting"});
  load(fleet, {3}, {"over-reacting", "--only", "40"});
  load(fleet, {3}, {"under-reacting", "--only", "18"});
  EXPECT_THAT(fleet(diagnose_slow_job(fleet.all())),
              Exits(0, {"mlx5_0 of gpu0003: over 3 times the usual pauses received"}));
}

TEST(FleetDiagnose, ASilentNodeSpoilsTheVerdictAndTheHintNamesIt) {
  VirtualFleet fleet({.nodes = 2});
  load(fleet, {1}, {"over-reacting"});
  fleet.cut_off(2);
  const Ran ran = fleet(diagnose_slow_job(fleet.all()));
  EXPECT_THAT(ran, Exits(0, {"inconclusive", "gpu0002: no reply, so the sums are incomplete"}));
  EXPECT_THAT(fleet.follow(ran), Exits(1, {"gpu0002 (1): unknown"}));
  EXPECT_THAT(fleet({"apply", "allreduce", "-w", "gpu0001", "--yes", "--evidence", fleet.last_run()}),
              Exits(3, {"is inconclusive", "fleet diagnose -w gpu0001"}));
}

TEST(FleetDiagnose, ItsEvidenceCoversOtherNodesOnlyIfTheyAreAlike) {
  VirtualFleet fleet;
  load(fleet, {1}, {"over-reacting"});
  fleet.node(3).set_live("18", "rp_ai_rate", "40");
  const Ran diagnosed = fleet(diagnose_slow_job("gpu0001"));
  const std::string evidence = fleet.last_run();
  EXPECT_THAT(fleet.follow(diagnosed, "--dry-run"), Exits(0, {"gpu0001 (1): will change", "Gate: over-reacting"}));

  const Strings everywhere{"apply", "allreduce", "-w", fleet.all(), "--yes"};
  EXPECT_THAT(fleet(everywhere),
              Exits(3, {"gpu[0002-0003] cannot take part", "no evidence", "fleet diagnose -w 'gpu[0002-0003]'"}));
  EXPECT_THAT(fleet(everywhere + Strings{"--evidence", evidence, "--skip-failed"}), Exits(0, {"Left out: gpu0003."}));
  EXPECT_EQ(fleet.states(), "new new old");
  EXPECT_EQ(newest(fleet.node(2), "apply").at("details").at("gate").at("evidence_run"), evidence);
}

TEST(FleetTrial, ItsWinnerOpensTheGate) {
  VirtualFleet fleet({.nodes = 2});
  EXPECT_THAT(fleet({"apply", "allreduce", "-w", fleet.all(), "--yes"}), Exits(3, {"no evidence"}));
  const Ran trial = fleet({"trial", "allreduce", "-w", fleet.all(), "--rounds", "3", "--", "nictune-rig", "nccl",
                           fleet.nodes_folder(), "--gain", "rp_time_reset=100:30", "--noise", "0.002"});
  ASSERT_THAT(trial, Exits(0, {"faster"}));
  EXPECT_EQ(fleet.states(), "old old");
  EXPECT_EQ(fleet.node(1).flash_writes(), 0);
  EXPECT_THAT(fleet.follow(trial, "--yes"), Exits(0, {"gpu[0001-0002] (2): applied"}));
  EXPECT_EQ(fleet.states(), "new new");
}

}  // namespace
}  // namespace nictune::testing
