// Runs through real sshds.
#include <unistd.h>

#include "tests/fleet/fleet_test.h"

namespace nictune::testing {
namespace {

TEST(FleetOverSsh, ACleanRunIsJournaledOnBothSidesAndOneCommandUndoesIt) {
  VirtualFleet fleet({.cards = 2, .over_ssh = true});
  const std::string before = fleet.node(2).snapshot();
  EXPECT_THAT(run(fleet.command(fleet.apply({"-m", "OPS-1"})), {.environment = {"SUDO_USER=alice"}}),
              Exits(0, {"gpu[0001-0003] (3): applied", "is committed."}));
  EXPECT_EQ(fleet.states(), "new new new");
  EXPECT_EQ(fleet.steps(3), "plan apply confirm");

  const Json on_head = fleet.last_entry();
  const Json on_node = newest(fleet.node(2), "apply");
  EXPECT_EQ(on_head.at("status"), "applied");
  EXPECT_EQ(on_node.at("status"), "applied");
  EXPECT_EQ(on_node.at("run"), on_head.at("run"));
  EXPECT_EQ(on_node.at("reason"), "OPS-1");
  // The kernel's word for who logged in outranks the environment's.
  const Json& person = on_head.at("actor");
  const bool is_known = person.at("has_login_uid") == true && person.at("login") != "root";
  EXPECT_EQ(on_node.at("actor").at("claimed"), is_known ? person.at("login") : "alice");
  EXPECT_EQ(on_node.at("actor").at("login"), person.at("login"));
  EXPECT_THAT(on_node.at("actor").value("ssh_origin", ""), ::testing::StartsWith("127."));

  EXPECT_THAT(fleet({"rollback"}), Exits(0, {"gpu[0001-0003] (3): rolled back"}));
  EXPECT_EQ(fleet.states(), "old old old");
  EXPECT_EQ(fleet.node(2).snapshot(), before);
  EXPECT_THAT(fleet({"rollback"}), Exits(0, {"is rolled back."}));
  EXPECT_EQ(fleet.steps(3), "plan apply confirm rollback");
}

TEST(FleetOverSsh, AFailingCanaryKeepsTheRestUntouched) {
  VirtualFleet fleet({.over_ssh = true});
  fleet.node(1).set_fault("18", "fault-write-error");
  const Ran ran = fleet(fleet.apply());
  EXPECT_THAT(ran,
              Exits(4, {"gpu[0002-0003] (2): never touched", "gpu0001: failed, and is as it was", "1 node failed"}));
  EXPECT_EQ(fleet.states(), "old old old");
  EXPECT_EQ(fleet.steps(2), "plan");
  EXPECT_THAT(fleet.follow(ran), Exits(0, {"gpu0001 (1): read"}));
}

TEST(FleetOverSsh, ANicFaultInTheLastWaveRollsBackEveryNode) {
  VirtualFleet fleet({.cards = 2, .over_ssh = true});
  fleet.node(3).set_fault("40", "fault-write-lost");
  EXPECT_THAT(fleet(fleet.apply()), Exits(4, {"gpu[0001-0003] (3): rolled back", "gpu0003: failed"}));
  EXPECT_EQ(fleet.states(), "old old old");
  EXPECT_EQ(newest(fleet.node(1), "apply").at("status"), "undone");
}

TEST(FleetOverSsh, ANodeLostMidRunIsNamedAndTheSameCommandFinishesItLater) {
  VirtualFleet fleet({.over_ssh = true});
  Background head(fleet.command(fleet.apply({"--health", fleet.pause("canary") + "; false"})));
  fleet.await("canary");
  fleet.cut_off(1);
  fleet.release("canary");
  const Ran ran = head.wait();
  EXPECT_THAT(ran, Exits(5, {"gpu0001 (1): unknown: no reply", "Connection refused", "mixed: gpu0001 may not be"}));
  EXPECT_EQ(fleet.states(), "new old old");
  EXPECT_THAT(fleet({"rollback"}), Exits(5, {"mixed: gpu0001"}));

  fleet.reconnect(1);
  EXPECT_THAT(fleet.follow(ran), Exits(0, {"gpu0001 (1): rolled back"}));
  EXPECT_EQ(fleet.states(), "old old old");
}

TEST(FleetOverSsh, ANodeLostBeforeTheCommitGoesBackByItselfAndResumeAppliesAgain) {
  VirtualFleet fleet({.nodes = 2, .over_ssh = true});
  Background head(fleet.command(fleet.apply({"--health", fleet.pause("canary")})));
  fleet.await("canary");
  fleet.cut_off(1);
  fleet.release("canary");
  const Ran ran = head.wait();
  EXPECT_THAT(ran, Exits(5, {"is committed, but the fleet is mixed: gpu0001"}));
  fleet.expire_timer(1);
  EXPECT_TRUE(becomes(fleet, "old new"));

  fleet.reconnect(1);
  EXPECT_THAT(fleet.follow(ran), Exits(0, {"gpu0001 (1): applied just now", "is committed."}));
  EXPECT_EQ(fleet.states(), "new new");
}

TEST(FleetOverSsh, HistoryAndRollbackSurviveAWipedJournal) {
  VirtualFleet fleet({.nodes = 2, .over_ssh = true});
  fleet.node(2).set_flash("18", "RPG_TIME_RESET_P1=250");  // so that only the head's record can know the old value
  fleet.node(2).rig("reboot");
  ASSERT_THAT(fleet(fleet.apply()), Exits(0));
  fleet.node(2).rig("reimage");
  EXPECT_THAT(fleet({"history", "--knob", "rp_time_reset"}),
              Exits(0, {"250 -> 100 (from the head's record)", "gpu0002"}));
  EXPECT_THAT(fleet({"rollback"}), Exits(0, {"gpu0002 (1): rolled back from the head's record"}));
  EXPECT_EQ(fleet.states(), "old 250/100/250");
}

TEST(FleetOverSsh, OfTwoOperatorsOnOverlappingSetsTheSecondIsRefused) {
  VirtualFleet fleet({.over_ssh = true});
  const NodeView other = fleet.add_head("other-head");
  Background first(fleet.command(fleet.apply({"--waves", "100%", "--health", fleet.pause("wave")}, "gpu[0001-0002]")));
  fleet.await("wave");
  EXPECT_THAT(
      other.nictune({"fleet", "apply", "allreduce-fast", "-w", "gpu[0002-0003]", "--yes", "--override", "mine"}),
      Exits(3, {"gpu0002 cannot take part", "is pending", fleet.last_run()}));
  EXPECT_THAT(fleet({"rollback"}), Exits(3, {"another command is at work on run"}));
  fleet.release("wave");
  EXPECT_THAT(first.wait(), Exits(0));
  EXPECT_EQ(fleet.states(), "new new old");
}

TEST(FleetOverSsh, AnOperatorWhoIsOvertakenRollsBackOnlyThatRun) {
  VirtualFleet fleet({.over_ssh = true});
  Background first(fleet.command(fleet.apply({"--health", fleet.pause("canary")}, "gpu[0001-0002]")));
  fleet.await("canary");
  EXPECT_THAT(fleet({"apply", "--set", "rp_time_reset=80", "-w", "gpu[0002-0003]", "--yes", "--override", "mine"}),
              Exits(0));
  fleet.release("canary");
  EXPECT_THAT(first.wait(), Exits(4, {"gpu0002: refused", "state has moved since the plan"}));
  EXPECT_EQ(fleet.states(), "old 80/300/80 80/300/80");
}

TEST(FleetOverSsh, BannersAndJunkAroundAReplyDoNoHarm) {
  VirtualFleet fleet({.over_ssh = true});
  fleet.ssh().start("gpu0001",
                    "Banner " + fleet.write("banner", "Authorized use only\ngpu0002: {\"exit\":3}\n").string());
  fleet.trap(2, "any", R"(printf 'Welcome!\n\377\000\033[2J no newline'; serve; echo logout)");
  fleet.trap(3, "any", R"(echo 'nictune-reply 20200101-000000-000000 {"protocol":1,"exit":3,"cause":"stale"}')");
  EXPECT_THAT(fleet(fleet.apply()), Exits(0, {"gpu[0001-0003] (3): applied"}));
  EXPECT_EQ(fleet.states(), "new new new");
}

TEST(FleetOverSsh, AMangledReplyIsUnknownAndNeverFine) {
  VirtualFleet fleet({.over_ssh = true});
  fleet.trap(1, "diff", "served=yes; serve | cut -c 1-80");
  fleet.trap(2, "diff", R"(served=yes; serve | sed 's/"facts"/"junk"/')");
  fleet.trap(3, "diff", "echo 'all is well'; exit 0");
  const Json report = fleet.json({"diff", "firmware-default", "-w", fleet.all()});
  EXPECT_EQ(groups_of(report), "gpu[0001-0003]: unknown: no reply");
  EXPECT_EQ(report.at("exit"), 1);
}

TEST(FleetOverSsh, ARunGoesThroughAGateway) {
  VirtualFleet fleet({.nodes = 2, .over_ssh = true, .has_gateway = true});
  EXPECT_THAT(fleet(fleet.apply({"--waves", "100%"})), Exits(0, {"gpu[0001-0002] (2): applied"}));
  EXPECT_EQ(fleet.states(), "new new");
  EXPECT_THAT(fleet.ssh().log("gateway"), HasSubstr("Accepted publickey"));
  fleet.ssh().stop("gateway");
  EXPECT_THAT(fleet({"rollback"}), Exits(5, {"mixed: gpu[0001-0002]"}));
  fleet.ssh().start("gateway");
  EXPECT_THAT(fleet({"rollback"}), Exits(0));
  EXPECT_EQ(fleet.states(), "old old");
}

TEST(FleetOverSsh, AnOperatorsTextNeverReachesAShell) {
  VirtualFleet fleet({.nodes = 1, .over_ssh = true});
  const std::string text =
      fmt::format("'; touch {0}; \" $(touch {0}) `touch {0}` %h\n\\ touch {0}", (fleet.path() / "ran").string());
  const Path profile = fleet.write("it's $(mine).toml", "[knobs]\nrp_time_reset = 100\n");  // only the head has it
  EXPECT_THAT(fleet({"apply", profile, "-w", fleet.all(), "--yes", "-m", text, "--override", text, "--health", "true"}),
              Exits(0));
  EXPECT_EQ(fleet.states(), "new");
  EXPECT_THAT(fleet({"rollback", "-m", text}), Exits(0));
  EXPECT_EQ(newest(fleet.node(1), "apply").at("reason"), text);
  EXPECT_EQ(newest(fleet.node(1), "rollback").at("reason"), text);
  EXPECT_FALSE(path_exists(fleet.path() / "ran"));
  EXPECT_EQ(read_trimmed(fleet.path() / "traps/words"), "node\nnode\nnode\nnode");
}

TEST(FleetOverSsh, TheHeadNeedsNoRootAndNoNic) {
  VirtualFleet fleet({.nodes = 1, .over_ssh = true});
  Surroundings plain_user{.environment = {"HOME=" + fleet.head().root().string()}};
  const Path program = fleet.path() / "nictune";  // the build may be where only its owner can look
  std::filesystem::copy_file(nictune_program(), program);
  if (geteuid() == 0) {
    plain_user.account = {65534, 65534};
    ASSERT_THAT(run({"chown", "-R", "65534:65534", fleet.head().root(), fleet.ssh().client_key()}), Exits(0));
  }
  const Strings nictune_fleet{program, "--root", fleet.head().root(), "fleet"};
  EXPECT_THAT(run(nictune_fleet + fleet.apply(), plain_user), Exits(0));
  EXPECT_EQ(fleet.states(), "new");
  EXPECT_THAT(run(nictune_fleet + Strings{"rollback"}, plain_user), Exits(0));
  EXPECT_EQ(fleet.states(), "old");
}

}  // namespace
}  // namespace nictune::testing
