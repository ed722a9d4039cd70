#include "journal/journal.h"
#include "tests/support/expectations.h"

namespace nictune::testing {
namespace {

Ran gated_apply(const NodeView& node, const Strings& arguments) {
  return node.nictune(Strings{"apply", "--yes"} + arguments);
}

}  // namespace

TEST(Diagnose, GivesEachScenariosVerdictFromRealCounters) {
  const std::vector<std::array<std::string, 3>> scenarios{{"idle", "inconclusive", "idle counters"},
                                                          {"healthy", "not-dcqcn", "topology"},
                                                          {"over-reacting", "over-reacting", "too much"},
                                                          {"under-reacting", "under-reacting", "pauses"},
                                                          {"under-reacting-loss", "under-reacting", "loss"},
                                                          {"switch-not-marking", "not-dcqcn", "not marking"},
                                                          {"marks-without-cnps", "inconclusive", "marks without CNPs"},
                                                          {"bad-cable", "not-dcqcn", "cable"},
                                                          {"link-flap", "not-dcqcn", "went down"},
                                                          {"pcie-stall", "not-dcqcn", "PCIe"},
                                                          {"ignored-cnps", "not-dcqcn", "ignored"},
                                                          {"slow-restart", "not-dcqcn", "not marking"}};
  for (const auto& [scenario, verdict, words] : scenarios) {
    const Json diagnosis = VirtualNode({"--cards", "2"}).diagnose({scenario});
    EXPECT_EQ(diagnosis["verdict"], verdict) << scenario;
    EXPECT_THAT(diagnosis["rule"], HasSubstr(words));
    EXPECT_EQ(diagnosis["busbw"], 200);
    EXPECT_EQ(diagnosis["expected_busbw"], 370);
    EXPECT_EQ(diagnosis["exit"], 0);
  }
}

TEST(Diagnose, TakesThresholdsFromTheConfigurationAndAJobsOwnPerformance) {
  const VirtualNode node({"--cards", "1"});
  EXPECT_EQ(node.diagnose({"over-reacting"}, {"--performance", "60%"})["verdict"], "over-reacting");
  node.write("etc/nictune/config.toml", "[diagnosis]\nexpected_busbw = 100\nhealthy = '55%'\nslow = '50%'\n");
  EXPECT_EQ(node.diagnose({"over-reacting"}, {"--busbw", "60"})["verdict"], "healthy");
  EXPECT_THAT(node.nictune({"diagnose", "--performance", "0.6"}), Exits(2, {"percentage"}));
  EXPECT_THAT(node.nictune({"diagnose", "--performance", "60%", "--busbw", "1"}), Exits(2, {"only one of"}));
}

TEST(Diagnose, KnowsWhenDcqcnIsNotInCharge) {
  EXPECT_THAT(VirtualNode({"--cards", "1", "--link-layer", "InfiniBand"}).diagnose({"over-reacting"})["rule"],
              HasSubstr("InfiniBand"));
  const VirtualNode node({"--cards", "1"});
  node.set_flash("18", "ROCE_CC_LEGACY_DCQCN=0");
  node.rig("reboot");
  EXPECT_THAT(node.diagnose({"over-reacting"})["notes"][0], HasSubstr("undetermined"));
  node.write("proc/77/comm", "doca_spcx_cc\n");
  EXPECT_THAT(node.diagnose({"over-reacting"})["rule"], HasSubstr("another algorithm"));
}

TEST(Diagnose, WhatCannotBeReadIsInconclusive) {
  const VirtualNode node({"--cards", "1", "--qos", "factory"});
  EXPECT_EQ(node.diagnose({"over-reacting"})["verdict"], "over-reacting");
  std::filesystem::remove(node.root() / "usr/bin/ethtool");
  EXPECT_THAT(node.diagnose({"over-reacting"})["rule"], HasSubstr("ethtool is not installed"));
}

TEST(Gate, RefusesWithNoEvidenceAndWritesNothing) {
  const VirtualNode node({"--cards", "2"});
  const std::string first = node.snapshot();
  EXPECT_THAT(gated_apply(node, {"allreduce"}), Exits(3, {"no evidence", "diagnose"}));
  node.diagnose({"bad-cable"});
  EXPECT_THAT(gated_apply(node, {"allreduce"}), Exits(3, {"not-dcqcn", "cable"}));
  node.diagnose({"over-reacting"}, {"--performance", "90%"});
  EXPECT_THAT(gated_apply(node, {"allreduce"}), Exits(3, {"healthy"}));
  EXPECT_EQ(node.flash_writes(), 0U);
  EXPECT_EQ(node.snapshot(), first);
  EXPECT_THAT(gated_apply(node, {"allreduce", "--override", "the vendor says so"}), Exits(0, {"OVERRIDDEN"}));
  const Json gate = node.entries()[0]["details"]["gate"];
  EXPECT_EQ(gate["verdict"], "healthy");
  EXPECT_EQ(gate["overridden"], "the vendor says so");
}

TEST(Gate, AllowsOnlyTheVerdictsDirection) {
  const VirtualNode node({"--cards", "1"});
  const auto exit_of = [&](const Strings& arguments) {
    return gated_apply(node, arguments + Strings{"--dry-run"}).exit;
  };
  node.diagnose({"over-reacting"});
  EXPECT_EQ(exit_of({"allreduce-fast"}), 0);
  EXPECT_EQ(exit_of({"--set", "rp_min_dec_fac=99"}), 0);
  for (const char* value : {"rp_time_reset=600", "rp_min_dec_fac=100", "rp_dce_tcp_g=500", "rp_byte_reset=0",
                            "rp_rate_to_set_on_first_cnp=1000"}) {
    EXPECT_EQ(exit_of({"--set", value}), 3) << value;
  }
  EXPECT_THAT(gated_apply(node, {"long-haul"}), Exits(3, {"mixed or unclear", "trial"}));
  node.diagnose({"under-reacting"});
  EXPECT_THAT(gated_apply(node, {"allreduce"}), Exits(3, {"this change makes them faster"}));
  EXPECT_EQ(exit_of({"--set", "rp_time_reset=600", "--set", "rp_byte_reset=0"}), 0);
}

TEST(Gate, EvidenceOutlivesAnIdleWindowAndNewFirmwareButNotAChangedKnob) {
  const VirtualNode node({"--cards", "2"});
  node.diagnose({"over-reacting"});
  node.rig("upgrade", {"28.41.1000"});
  node.rig("reboot");
  ASSERT_EQ(node.diagnose({"idle"})["verdict"], "inconclusive");
  EXPECT_THAT(gated_apply(node, {"allreduce"}),
              Exits(0, {"Firmware has changed since the evidence: 28.39.1002 -> 28.41.1000"}));
  EXPECT_THAT(gated_apply(node, {"allreduce-fast"}), Exits(3, {"it saw rp_time_reset at 300, which is now 100"}));
  EXPECT_THAT(node.nictune({"history", "4"}),
              Exits(0, {"Evidence diagnosis 1", "Profile allreduce", "rp_time_reset 300 100 mlx5_[0,3]", "applied"}));
}

TEST(Gate, EvidenceCoversOnlyThePortsThatItSaw) {
  const VirtualNode node({"--cards", "2"});
  node.diagnose({"over-reacting"}, {"--performance", "50%", "--devices", "mlx5_0"});
  EXPECT_THAT(gated_apply(node, {"allreduce"}), Exits(3, {"mlx5_3: there is no evidence"}));
  EXPECT_THAT(gated_apply(node, {"allreduce", "--devices", "mlx5_0"}), Exits(0));
}

TEST(Gate, EvidenceExpiresAfterSevenDays) {
  for (const auto& [days, exit] : {std::pair(6.9, 0), std::pair(7.1, 3), std::pair(-1.0, 3)}) {
    const VirtualNode node({"--cards", "1"});
    node.diagnose({"over-reacting"});
    Json diagnosis = node.entries()[0];
    std::filesystem::remove(node.root() / "var/lib/nictune/journal.db");
    diagnosis["time"] = Time{Time::now().unix_seconds - static_cast<std::int64_t>(days * 86400)};
    Entry aged = diagnosis;
    Journal(node.root() / "var/lib/nictune/journal.db", "nictune-rehearsal").append(aged);
    EXPECT_THAT(gated_apply(node, {"allreduce"}), Exits(exit)) << days;
  }
}

TEST(Gate, WorksFromFlashWhereThereIsNoLivePath) {
  const VirtualNode node({"--cards", "1", "--live", "none"});
  node.diagnose({"over-reacting"});
  EXPECT_THAT(gated_apply(node, {"allreduce"}), Exits(0));
  node.diagnose({"over-reacting"});
  EXPECT_THAT(gated_apply(node, {"allreduce-fast"}), Exits(3, {"no longer holds"}));
}

TEST(Gate, LetsCnpMarkingThrough) {
  EXPECT_THAT(gated_apply(VirtualNode({"--cards", "1"}), {"--set", "np_cnp_dscp=46"}), Exits(0, {"not needed"}));
}

}  // namespace nictune::testing
