#include "tests/support/crash_lab.h"
#include "tests/support/expectations.h"
#include "tests/support/random_faults.h"

namespace nictune::testing {
namespace {

using ::testing::IsEmpty;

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

TEST(RandomFaults, SplitNoNodeAndTellNoLie) {
  const FaultTally tally = run_random_faults(1, 36);
  EXPECT_THAT(tally.failures, IsEmpty());
  EXPECT_GT(tally.ended_before, 0);
  EXPECT_GT(tally.ended_after, 0);
}

}  // namespace nictune::testing
