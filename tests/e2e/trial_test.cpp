#include <csignal>

#include "tests/support/crash_lab.h"
#include "tests/support/expectations.h"

namespace nictune::testing {

class Trial : public ::testing::Test {
 protected:
  Strings trial(const Strings& arguments, const Strings& benchmark = {}) const {
    return node.command(Strings{"trial", "--seed", "1", "--rounds", "3"} + arguments +
                        Strings{"--", "nictune-rig", "nccl", node.root(), "--noise", "0.002"} + benchmark);
  }
  Ran apply(const Strings& arguments) const { return node.nictune(Strings{"apply", "--yes"} + arguments); }
  void TearDown() override { EXPECT_EQ(node.flash_writes() == 0, !writes_flash); }

  const VirtualNode node{{"--cards", "2"}};
  const std::string first = node.snapshot();
  bool writes_flash = false;
};

TEST_F(Trial, AWinnerIsEvidenceForExactlyItsValuesWhateverTheirDirection) {
  node.diagnose({"over-reacting"});
  const std::size_t launches = node.launches();
  EXPECT_THAT(run(trial({"long-haul", "allreduce", "--save", "tuned"},
                        {"--gain", "rp_time_reset=5000:10", "--gain", "rp_time_reset=100:-10"})),
              Exits(0, {"long-haul: faster", "allreduce: slower", "Winner: long-haul", "apply tuned"}));
  EXPECT_EQ(node.snapshot(), first);
  EXPECT_EQ(node.launches(), launches);
  EXPECT_THAT(node.nictune({"rollback"}), Exits(0, {"has no apply"}));
  EXPECT_THAT(node.nictune({"profiles", "tuned"}), Exits(0, {"3 rounds", "99% interval", "rp_time_reset = 5000"}));
  EXPECT_THAT(apply({"allreduce"}), Exits(3, {"trial", "slower"}));
  EXPECT_THAT(apply({"tuned", "--set", "rp_gd=10"}), Exits(3));
  EXPECT_THAT(apply({"tuned"}), Exits(0, {"measured these values"}));
  writes_flash = true;
}

TEST_F(Trial, NoMeasurableDifferenceIsAProperResultButNoEvidence) {
  EXPECT_THAT(run(trial({"--sweep", "rp_time_reset=50,100", "--save", "tuned"})),
              Exits(0, {"rp_time_reset=50: no measurable difference", "No winner", "Nothing is saved"}));
  EXPECT_THAT(apply({"allreduce"}), Exits(3, {"no evidence"}));
  EXPECT_EQ(node.entries()[1]["summary"], "no winner");
}

TEST_F(Trial, AsksForMoreRoundsOnlyIfAGainCouldHideInTheNoise) {
  EXPECT_THAT(run(trial({"allreduce"})).said(), ::testing::Not(HasSubstr("more --rounds")));
  EXPECT_THAT(node.nictune({"trial", "allreduce", "--seed", "1", "--rounds", "2", "--", "nictune-rig", "nccl",
                            node.root(), "--noise", "0.1"}),
              Exits(0, {"no measurable difference", "more --rounds"}));
}

TEST_F(Trial, FasterWithLossOrPausesDoesNotWin) {
  const Json report = run(trial({"allreduce", "allreduce-fast", "--json"},
                                {"--gain", "rp_time_reset=100:20", "--gain", "rp_time_reset=50:20", "--loss-when",
                                 "rp_time_reset=100", "--pauses-when", "rp_time_reset=50"}))
                          .json();
  EXPECT_EQ(report["winner"], Json());
  for (const int arm : {1, 2}) {
    EXPECT_GT(report["arms"][arm]["low"], 0.1);
    EXPECT_EQ(report["arms"][arm]["result"], "brings loss or pauses");
  }
}

TEST_F(Trial, StopsOnAFaultOrAFailedOrHungBenchmark) {
  EXPECT_THAT(run(trial({"allreduce"}, {"--scenario", "bad-cable"})),
              Exits(3, {"a fault that is not DCQCN's", "cable"}));
  EXPECT_THAT(run(trial({"allreduce"}, {"--fail"})), Exits(4, {"the benchmark failed", "first settings are back"}));
  const std::string hangs_under_candidate = fmt::format(
      "nictune-rig nccl {0} $(grep -qx 100 {0}/sys/kernel/debug/mlx5/*:18:*/cc_params/rp_time_reset && echo --hang)",
      node.root().string());
  EXPECT_THAT(node.nictune({"trial", "allreduce", "--timeout", "3s", "--", "sh", "-c", hangs_under_candidate}),
              Exits(4, {"failed under allreduce"}));
  EXPECT_EQ(node.snapshot(), first);
}

TEST_F(Trial, RefusesWhatItCannotTry) {
  const VirtualNode staged({"--cards", "1", "--live", "none"});
  EXPECT_THAT(staged.nictune({"trial", "allreduce", "--", "true"}), Exits(3, {"live values only", "no live values"}));
  EXPECT_THAT(run(trial({"--sweep", "rp_time_reset=300"})), Exits(2, {"nothing to compare"}));
  EXPECT_THAT(run(trial({"allreduce", "--sweep", "rp_time_reset=100"})), Exits(2, {"the same values"}));
  EXPECT_THAT(run(trial({"allreduce", "--save", "long-haul"})), Exits(2, {"such a profile already"}));
  EXPECT_THAT(node.nictune({"trial", "allreduce"}), Exits(2, {"after --"}));
}

TEST_F(Trial, ComesBackAfterAKillAtASampleOfItsSteps) {
  const TrialKills kills = kill_trials(23);
  EXPECT_GT(kills.tried, 10);
  EXPECT_EQ(kills.complaints, Strings());
}

TEST_F(Trial, KeepsOtherWritersOutAndComesBackAfterCtrlCOrAKill) {
  for (const int signal : {SIGINT, SIGKILL}) {
    Background running(trial({"allreduce"}, {"--seconds", "1"}));
    ASSERT_TRUE(eventually([&] { return node.values("RPG_TIME_RESET") == "100/300/300"; }));
    EXPECT_THAT(node.force_apply({"long-haul"}), Exits(3));
    running.signal(signal);
    EXPECT_EQ(running.wait().exit, signal == SIGINT ? 4 : 128 + SIGKILL);
    EXPECT_TRUE(eventually([&] { return node.snapshot() == first && node.json({"status"})["remarks"].empty(); }));
  }
}

}  // namespace nictune::testing
