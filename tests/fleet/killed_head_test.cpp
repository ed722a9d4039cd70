// SIGKILL for the head in each phase, through real sshds, and then `fleet resume`.
#include "tests/fleet/fleet_test.h"

namespace nictune::testing {
namespace {

class KilledHead : public ::testing::Test {
 protected:
  // The head dies while the step waits at the node's door, after `code`; the request goes no further.
  void kill_during(const Strings& arguments, int node, const std::string& step, const std::string& code = ":") {
    fleet_.trap(node, step, code + "; " + fleet_.pause(step) + "; exit");
    Background head(fleet_.command(arguments));
    kill_at(fleet_, step, head);
    fleet_.untrap(node, step);
  }

  // Shell code that waits until node 1 has served the step.
  std::string after_first_node(const std::string& step) const {
    const std::string done = fleet_.path() / "served";
    fleet_.trap(1, step, "serve; : >" + done);
    return fmt::format("until [ -e {} ]; do sleep 0.1; done", done);
  }

  VirtualFleet fleet_{{.nodes = 2, .over_ssh = true}};
};

TEST_F(KilledHead, DuringThePlanLeavesNoRunAndNothingInTheWay) {
  kill_during(fleet_.apply(), 2, "plan", "serve >/dev/null");
  EXPECT_THAT(fleet_({"resume"}), Exits(2, {"has no run"}));
  EXPECT_EQ(fleet_.node(1).flash_writes() + fleet_.node(2).flash_writes(), 0);
  EXPECT_THAT(fleet_(fleet_.apply()), Exits(0));
}

TEST_F(KilledHead, DuringAWaveEndsAllOld) {
  kill_during(fleet_.apply(), 2, "apply", "serve >/dev/null");
  EXPECT_EQ(fleet_.states(), "new new");
  const Ran confirmed = fleet_({"confirm"});
  EXPECT_THAT(confirmed, Exits(3, {"was interrupted before its last wave had ended"}));
  EXPECT_THAT(fleet_.follow(confirmed), Exits(0, {"gpu[0001-0002] (2): rolled back"}));
  EXPECT_EQ(fleet_.states(), "old old");
}

TEST_F(KilledHead, BetweenWavesEndsAllOldAndSaysHowToUndrain) {
  const std::string undrained = fleet_.path() / "undrained";
  Background head(fleet_.command(
      fleet_.apply({"--health", fleet_.pause("canary"), "--after", "echo $NICTUNE_NODES >" + undrained})));
  kill_at(fleet_, "canary", head);
  EXPECT_EQ(fleet_.states(), "new old");
  const Json resumed = fleet_.json({"resume"});
  EXPECT_EQ(resumed.at("exit"), 0);
  EXPECT_EQ(groups_of(resumed), "gpu0001: rolled back");
  EXPECT_EQ(fleet_.states(), "old old");

  EXPECT_FALSE(path_exists(undrained));
  EXPECT_THAT(run({"sh", "-c", resumed.value("next", "")}), Exits(0));
  EXPECT_EQ(read_trimmed(undrained), "gpu0001");
}

TEST_F(KilledHead, AfterTheDecisionEndsAllNewThoughATimerRanOut) {
  fleet_.trap(1, "confirm", "exit");
  kill_during(fleet_.apply(), 2, "confirm",
              fmt::format("until grep -q confirm {}/traps/gpu0001.steps; do sleep 0.1; done", fleet_.path().string()));
  EXPECT_EQ(fleet_.last_entry().at("status"), "applied");
  fleet_.expire_timer(1);
  ASSERT_TRUE(becomes(fleet_, "old new"));
  fleet_.untrap(1, "confirm");
  EXPECT_EQ(groups_of(fleet_.json({"resume"})), "gpu0001: applied just now; gpu0002: applied");
  EXPECT_EQ(fleet_.states(), "new new");
  EXPECT_EQ(newest(fleet_.node(2), "apply").at("status"), "applied");
}

TEST_F(KilledHead, DuringConfirmEndsAllNew) {
  kill_during(fleet_.apply(), 2, "confirm", after_first_node("confirm"));
  EXPECT_EQ(newest(fleet_.node(1), "apply").at("status"), "applied");
  EXPECT_EQ(newest(fleet_.node(2), "apply").at("status"), "pending");
  EXPECT_THAT(fleet_({"resume"}), Exits(0, {"gpu[0001-0002] (2): applied", "is committed."}));
  EXPECT_EQ(newest(fleet_.node(2), "apply").at("status"), "applied");
  EXPECT_EQ(fleet_.states(), "new new");
}

TEST_F(KilledHead, DuringRollbackEndsAllOld) {
  ASSERT_THAT(fleet_(fleet_.apply()), Exits(0));
  kill_during({"rollback"}, 2, "rollback", after_first_node("rollback"));
  EXPECT_EQ(fleet_.states(), "old new");
  EXPECT_THAT(fleet_({"resume"}), Exits(0, {"is rolled back."}));
  EXPECT_EQ(fleet_.states(), "old old");
}

}  // namespace
}  // namespace nictune::testing
