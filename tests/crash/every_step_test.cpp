#include "tests/crash/stage.h"
#include "tests/support/crash_lab.h"
#include "tests/support/random_faults.h"

namespace nictune::testing {
namespace {

// Goes on until the command ends unstruck, so that no step is missed should their number vary.
void strike_throughout(const CrashLab& lab, const std::string& action, int stride) {
  int before = 0;
  int after = 0;
  for (int step = 1;; step += stride) {
    const Aftermath aftermath = lab.suffer({.step = step, .action = action});
    ASSERT_THAT(aftermath.complaints, IsEmpty());
    if (!aftermath.struck) break;
    ++(aftermath.ended_after ? after : before);
  }
  fmt::print("{}, {}: {} steps ended before, {} after\n", lab.scene().name, action, before, after);
  EXPECT_GT(before, 0);
  EXPECT_TRUE(after > 0 || stride > 1 || lab.scene().is_recovery());
}

void strike_a_sample(const Scene& scene, const Strings& actions) {
  const CrashLab lab(scene);
  for (const std::string& action : actions) strike_throughout(lab, action, lab.steps() / 6);
}

}  // namespace

TEST(KillAtEveryStep, OfAnApply) { strike_throughout(CrashLab(apply_scene()), "kill", 1); }
TEST(KillAtEveryStep, OfARollback) { strike_throughout(CrashLab(rollback_scene()), "kill", 1); }
TEST(KillAtEveryStep, OfARecovery) { strike_throughout(CrashLab(recovery_scene()), "kill", 1); }

// Without flash, which is most of the time that a step takes and is covered above.
TEST(KillAtEveryStep, OfAnApplyWithQos) {
  Scene scene = qos_scene();
  scene.command.emplace_back("--live-only");
  strike_throughout(CrashLab(scene), "kill", 1);
}

TEST(OtherCrashes, OfAnApply) { strike_a_sample(apply_scene(), {"kill-all", "power-cut", "interrupt", "hangup"}); }
TEST(OtherCrashes, OfARollback) { strike_a_sample(rollback_scene(), {"power-cut", "interrupt"}); }
TEST(OtherCrashes, OfARecovery) { strike_a_sample(recovery_scene(), {"power-cut"}); }

TEST(FullDisk, AnApplyWhoseOutcomeCannotBeJournaledIsTakenBack) {
  const CrashLab lab(apply_scene());
  const Aftermath aftermath =
      lab.suffer({.step = lab.steps_to_last_commit(), .write_fault = {"--fail-writes", "journal.db"}});
  EXPECT_THAT(aftermath.complaints, IsEmpty());
  EXPECT_EQ(aftermath.exit, 4);
}

TEST(CrashLab, SeesARecoveryThatLeavesTheNodeChanged) {
  Scene scene = apply_scene();
  scene.prepare = [](const NodeView& node) {
    wrap_mstconfig(node,
                   R"(case "$*" in *=300) echo 9 >"$root/sys/kernel/debug/mlx5/0000:18:00.0/cc_params/rp_gd"; esac)");
  };
  const CrashLab lab(scene);
  const std::string complaints = join(lab.suffer({.step = lab.steps_to_last_commit(), .action = "kill"}).complaints);
  for (const char* complaint : {"the node is split", "exit 4 is a lie", "the journal says [failed]"}) {
    EXPECT_THAT(complaints, HasSubstr(complaint));
  }
}

TEST(RandomFaults, SplitNoNodeAndTellNoLie) {
  const FaultTally tally = run_random_faults(1, 36);
  EXPECT_THAT(tally.failures, IsEmpty());
  EXPECT_GT(tally.ended_before, 0);
  EXPECT_GT(tally.ended_after, 0);
}

}  // namespace nictune::testing
