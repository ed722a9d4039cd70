// The plan, the waves and the hooks of `fleet apply`.
#include "tests/fleet/fleet_test.h"

namespace nictune::testing {
namespace {

// Options that log each hook with its nodes.
Strings logging_hooks(const Path& log) {
  Strings options;
  for (const char* hook : {"before", "health", "after"}) {
    extend(options, {fmt::format("--{}", hook), fmt::format("echo {} \"$NICTUNE_NODES\" >>{}", hook, log.string())});
  }
  return options;
}

TEST(FleetApply, GoesInACanaryAndGrowingWavesBetweenItsHooks) {
  VirtualFleet fleet({.nodes = 5});
  const Path log = fleet.path() / "hooks";
  EXPECT_THAT(fleet(fleet.apply(logging_hooks(log) + Strings{"--waves", "1,50%,100%"})), Exits(0));
  EXPECT_EQ(read_trimmed(log),
            "before gpu0001\nhealth gpu0001\nbefore gpu[0002-0003]\nhealth gpu[0002-0003]\n"
            "before gpu[0004-0005]\nhealth gpu[0004-0005]\nafter gpu[0001-0005]");
  EXPECT_EQ(fleet.states(), "new new new new new");
}

TEST(FleetApply, TheHeadHoldsEveryPortsOldValuesBeforeAnyWrite) {
  VirtualFleet fleet({.nodes = 2, .cards = 2});
  const Path csv = fleet.path() / "csv";
  const std::string save = join(mapped(fleet.command({"history", "--csv"}), shell_word), " ") + " >" + csv.string();
  EXPECT_THAT(fleet(fleet.apply({"--before", save + "; exit 9"})), Exits(4, {"the --before command exited with 9"}));
  EXPECT_EQ(fleet.steps(1), "plan");
  const std::string text = read_trimmed(csv).value_or("");
  const auto in_flash = filtered(split(text, "\n"), [](std::string_view row) {
    return contains(row, "next") && contains(row, "rp_time_reset,300,100");
  });
  EXPECT_EQ(in_flash.size(), 4) << text;
}

TEST(FleetApply, AFailedHealthCheckRollsBackAndUndrains) {
  VirtualFleet fleet;
  const Path log = fleet.path() / "hooks";
  EXPECT_THAT(fleet(fleet.apply({"--waves", "1,2", "--health", "[ $NICTUNE_NODES = gpu0001 ]", "--after",
                                 "echo \"$NICTUNE_NODES $NICTUNE_RUN\" >" + log.string()})),
              Exits(4, {"the --health command exited with 1", "gpu[0001-0002] (2): rolled back",
                        "gpu0003 (1): never touched"}));
  EXPECT_EQ(fleet.states(), "old old old");
  EXPECT_EQ(read_trimmed(log), "gpu[0001-0002] " + fleet.last_run());
}

TEST(FleetApply, AFailedAfterCommandNeedsAPerson) {
  VirtualFleet fleet({.nodes = 1});
  EXPECT_THAT(fleet(fleet.apply({"--after", "exit 7"})),
              Exits(5, {"is committed", "may still be drained", "sh -c 'exit 7'"}));
  EXPECT_EQ(fleet.states(), "new");
}

TEST(FleetApply, FailuresUpToMaxFailedStayDrainedUntilResumeBringsThemIn) {
  VirtualFleet fleet;
  const Path log = fleet.path() / "hooks";
  fleet.node(2).set_fault("18", "fault-write-error");
  const Ran ran = fleet(fleet.apply(logging_hooks(log) + Strings{"--max-failed", "1"}));
  EXPECT_THAT(ran,
              Exits(5, {"gpu0002 (1): failed, and is as it was", "is committed, but the fleet is mixed: gpu0002"}));
  EXPECT_EQ(fleet.states(), "new old new");
  EXPECT_THAT(read_trimmed(log).value_or(""), ::testing::EndsWith("after gpu[0001,0003]"));
  EXPECT_THAT(fleet.follow(ran), Exits(0, {"gpu0002 (1): applied just now", "gpu0002 may still be drained"}));
  EXPECT_EQ(fleet.states(), "new new new");
}

TEST(FleetApply, OneFailureMoreThanMaxFailedRollsBack) {
  VirtualFleet fleet;
  for (const int node : {2, 3}) fleet.node(node).set_fault("18", "fault-write-error");
  EXPECT_THAT(fleet(fleet.apply({"--max-failed", "1"})), Exits(4, {"2 nodes failed", "gpu[0002-0003]: failed"}));
  EXPECT_EQ(fleet.states(), "old old old");
}

TEST(FleetApply, NothingChangesIfANodeIsDownRefusesOrIsIncompatibleUnlessItIsSkipped) {
  VirtualFleet fleet({.nodes = 5});
  fleet.cut_off(2);
  fleet.node(3).write("etc/nictune/config.toml", "expect_nics = 8\n");
  fleet.trap(4, "any", R"(request=$(printf %s "$request" | sed 's/"protocol":1/"protocol":2/'))");
  fleet.trap(5, "any", R"(served=yes; serve | sed 's/"protocol":1/"protocol":2/')");
  EXPECT_THAT(
      fleet(fleet.apply()),
      Exits(3, {"gpu0002 (1): unknown: no reply", "gpu0003 (1): refused", "gpu0004 (1): refused incompatible version",
                "gpu0005 (1): refused incompatible version", "gpu[0002-0005] cannot take part"}));
  EXPECT_EQ(fleet.steps(1), "plan");
  EXPECT_THAT(fleet(fleet.apply({"--skip-failed"})),
              Exits(0, {"Left out: gpu[0002-0005].", "committed, without gpu0002"}));
  EXPECT_EQ(fleet.states(), "new old old old old");
}

TEST(FleetApply, ANodeWhoseStateMovedSinceItsPlanRefuses) {
  VirtualFleet fleet({.nodes = 2});
  Background head(fleet.command(fleet.apply({"--health", fleet.pause("canary")})));
  fleet.await("canary");
  fleet.node(2).set_flash("18", "RPG_AI_RATE_P1=40");
  const std::string moved = fleet.node(2).snapshot();
  fleet.release("canary");
  EXPECT_THAT(head.wait(), Exits(4, {"gpu0002: refused", "state has moved since the plan"}));
  EXPECT_EQ(fleet.states(), "old old");
  EXPECT_EQ(fleet.node(2).snapshot(), moved);
}

TEST(FleetApply, AStepWhoseReplyIsLostIsAskedAgainAndWritesOnce) {
  VirtualFleet fleet({.nodes = 2});
  for (const char* step : {"apply", "confirm", "rollback"}) fleet.trap(2, step, "rm \"$trap\"; serve >/dev/null");
  EXPECT_THAT(fleet(fleet.apply()), Exits(0, {"gpu[0001-0002] (2): applied"}));
  EXPECT_THAT(fleet({"rollback"}), Exits(0, {"gpu[0001-0002] (2): rolled back"}));
  EXPECT_EQ(fleet.steps(2), "plan apply apply confirm confirm rollback rollback");
  EXPECT_EQ(fleet.node(2).flash_writes(), fleet.node(1).flash_writes());
  EXPECT_EQ(fleet.states(), "old old");
}

TEST(FleetApply, CtrlCRollsBack) {
  VirtualFleet fleet({.nodes = 2});
  Background head(fleet.command(fleet.apply({"--health", fleet.pause("canary")})));
  fleet.await("canary");
  head.signal(SIGINT);
  EXPECT_THAT(head.wait(), Exits(4, {"interrupted", "gpu0001 (1): rolled back"}));
  EXPECT_EQ(fleet.states(), "old old");
}

TEST(FleetApply, ADryRunAndBadUsageChangeNothing) {
  VirtualFleet fleet({.nodes = 2});
  EXPECT_THAT(fleet(fleet.apply({"--waves", "1,200%"})), Exits(2, {"--waves 1,200%"}));
  EXPECT_THAT(fleet({"apply", "allreduce", "-w", fleet.all()}), Exits(2, {"add --yes"}));
  EXPECT_EQ(fleet.steps(1), "");
  EXPECT_THAT(fleet(fleet.apply({"--dry-run"})),
              Exits(0, {"gpu[0001-0002] (2): will change", "rp_time_reset 300 -> 100"}));
  EXPECT_EQ(fleet.states(), "old old");
  EXPECT_THAT(fleet({"rollback"}), Exits(2, {"has no run"}));
}

TEST(FleetApply, OnATerminalItShowsThePlanAsksAndShowsProgress) {
  VirtualFleet fleet({.nodes = 2});
  const std::string typed =
      join(mapped(fleet.command({"apply", "allreduce", "-w", fleet.all(), "--override", "a test"}), shell_word), " ");
  const auto answer = [&](const std::string& line) {
    return run({"script", "-qec", typed, "/dev/null"}, {.input = line});
  };
  EXPECT_EQ(answer("n\n").exit, 3);
  EXPECT_EQ(fleet.states(), "old old");
  EXPECT_THAT(answer("y\n"), Exits(0, {"will change", "Apply this?", "plan: 1 of 2 nodes have answered",
                                       "confirm: 2 of 2 nodes", "(2): applied"}));
}

}  // namespace
}  // namespace nictune::testing
