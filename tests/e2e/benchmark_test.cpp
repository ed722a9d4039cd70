// Evidence from nccl-tests.
#include <unistd.h>

#include "tests/support/expectations.h"

namespace nictune::testing {

class Benchmark : public ::testing::Test {
 protected:
  Strings nccl(const Strings& options = {}) const {
    return Strings{"nictune-rig", "nccl", node.root(), "--noise", "0"} + options;
  }
  Ran diagnose(const Strings& command, const Surroundings& surroundings = {}) const {
    return node.nictune(Strings{"diagnose", "--json", "--expected-busbw", "370", "--"} + command, surroundings);
  }

  const VirtualNode node{{"--cards", "2"}};
};

TEST_F(Benchmark, StartUpTimeDoesNotDiluteTheRates) {
  // Over the whole run, these ports would be under the threshold for load.
  node.write("etc/nictune/config.toml", "diagnosis.loaded = '12%'\n");
  const Json diagnosis = diagnose(nccl({"--startup", "3", "--seconds", "0.5"})).json();
  EXPECT_EQ(diagnosis["verdict"], "over-reacting") << diagnosis;
  EXPECT_EQ(diagnosis["busbw"], 200);
}

TEST_F(Benchmark, AFailedRunOrWrongValuesNeverOpenTheGate) {
  EXPECT_EQ(diagnose(nccl({"--fail"})).json()["verdict"], "inconclusive");
  EXPECT_EQ(diagnose({"sh", "-c", join(nccl(), " ") + "; exit 7"}).json()["verdict"], "inconclusive");
  EXPECT_THAT(diagnose(nccl({"--wrong"})), Exits(0, {"not-dcqcn", "wrong values"}));
  EXPECT_THAT(node.nictune({"apply", "allreduce", "--yes"}), Exits(3));
  EXPECT_THAT(diagnose({"no-such-program"}), Exits(2, {"was not found"}));
  EXPECT_THAT(diagnose({"echo", "hello"}), Exits(2, {"nccl-tests"}));
}

TEST_F(Benchmark, ALogOfSeveralRunsGivesTheLastAndSaysSo) {
  const std::string log = run(nccl({"--busbw", "350"})).out + "\n" + run(nccl({"--busbw", "150"})).out + "\n";
  const Json diagnosis =
      node.diagnose({"over-reacting"}, {"--expected-busbw", "370", "--nccl-log", node.write("nccl.log", log)});
  EXPECT_EQ(diagnosis["busbw"], 150);
  EXPECT_EQ(diagnosis["verdict"], "over-reacting");
  EXPECT_THAT(diagnosis["notes"].dump(), HasSubstr("2 runs"));
  EXPECT_EQ(node.nictune({"diagnose", "--json", "--window", "0.1s", "--nccl-log", "-"}, {.input = log}).json()["busbw"],
            150);
}

TEST_F(Benchmark, OneBadRailStandsOut) {
  node.rig("traffic", {"600", "over-reacting", "--only", "18", "--detach"});
  node.rig("traffic", {"600", "bad-cable", "--only", "40", "--detach"});
  const Ran ran = node.nictune({"diagnose", "--window", "0.3s"});
  EXPECT_THAT(ran.out, ::testing::ContainsRegex("mlx5_0[^F\n]*\nmlx5_3[^\n]*FAULT"));
}

TEST_F(Benchmark, GetsItsArgumentsAsTheyWereTyped) {
  EXPECT_THAT(diagnose({"printf", "<%s>", "", "\"a b\"", "$HOME"}).err, HasSubstr("<><\"a b\"><$HOME>"));
}

TEST_F(Benchmark, RunsAsThePersonWhoCalledSudo) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  const Ran ran = diagnose({"sh", "-c", "echo ran as $(id -u):$(id -G) $USER; exit 1"},
                           {{"SUDO_UID=65534", "SUDO_GID=65534", "SUDO_USER=nobody"}});
  EXPECT_THAT(ran.err, HasSubstr("ran as 65534:65534 nobody"));
}

}  // namespace nictune::testing
