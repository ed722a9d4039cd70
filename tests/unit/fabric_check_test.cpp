#include "tests/unit/fabric_fixtures.h"

namespace nictune::fabric_test {

TEST(SwitchCheck, ThePresetPassesEveryLine) {
  const Findings findings = check_switch(switch_of({kGoodLeaf}), kLossless, {});
  EXPECT_EQ(items_graded(findings, Grade::pass).size(), 10);
  EXPECT_EQ(findings.size(), 10);
  EXPECT_EQ(line_of(findings, "switch-scheduler").found, "class 3, weighted (DWRR 50%)");
  EXPECT_EQ(line_of(findings, "switch-mtu").where, "swp1-4");
}

struct SwitchFault {
  std::string name;
  Strings settings;
  std::string item;
  std::string mend;
};

class OneSwitchFault : public testing::TestWithParam<SwitchFault> {};

void PrintTo(const SwitchFault& fault, std::ostream* out) { *out << fault.name; }

TEST_P(OneSwitchFault, FailsOneLineAndItsCommandsMendIt) {
  const SwitchFault& fault = GetParam();
  const Findings findings = check_switch(switch_of({leaf_with(fault.settings)}), kLossless, {});
  EXPECT_THAT(items_graded(findings, Grade::fail), ElementsAre(fault.item));
  EXPECT_THAT(items_graded(findings, Grade::unknown), IsEmpty());
  const Strings mend = line_of(findings, fault.item).mend;
  EXPECT_THAT(mend, Contains("nv set " + fault.mend));
  EXPECT_THAT(mend, Contains("nv config apply"));
  const Findings after = check_switch(switch_of({leaf_with(fault.settings), join(mend, "\n")}), kLossless, {});
  EXPECT_EQ(items_graded(after, Grade::pass).size(), after.size()) << to_text(after, 1);
}

const std::string kEcn3 = "qos congestion-control default-global traffic-class 3 ";
const std::string kMap = "qos mapping default-global ";
const std::string kQueues = "qos egress-queue-mapping default-global switch-priority ";
const std::string kShares = "qos egress-scheduler default-global traffic-class ";

const std::vector<SwitchFault> kSwitchFaults = {
    {"Mode",
     {"qos roce mode lossy", "qos pfc default-global switch-priority 3"},
     "switch-mode",
     "qos roce mode lossless"},
    {"Mtu", {"interface swp2-3 link mtu 1500"}, "switch-mtu", "interface swp2-3 link mtu 9216"},
    {"Trust", {kMap + "trust l2"}, "switch-trust", kMap + "trust l3"},
    {"RoceDscp", {kMap + "dscp 24-27 switch-priority 0"}, "switch-roce-dscp", kMap + "dscp 26 switch-priority 3"},
    {"CnpDscp", {kMap + "dscp 48 switch-priority 0"}, "switch-cnp-dscp", kMap + "dscp 48 switch-priority 6"},
    {"RoceInDefaultClass", {kQueues + "3 traffic-class 0"}, "switch-scheduler", kQueues + "3 traffic-class 3"},
    {"NoWeight", {kShares + "3 bw-percent 0"}, "switch-scheduler", kShares + "3 bw-percent 50"},
    {"CnpInDefaultClass", {kQueues + "6 traffic-class 0"}, "switch-cnp-class", kQueues + "6 traffic-class 6"},
    {"CnpBehindRoce",
     {kShares + "3 mode strict", kShares + "6 mode dwrr"},
     "switch-cnp-class",
     kShares + "6 mode strict"},
    {"PfcOfOnePort",
     {"qos pfc edge switch-priority 4", "interface swp4 qos pfc profile edge"},
     "switch-pfc",
     "qos pfc edge switch-priority 3"},
    {"PfcOneWay", {"qos pfc default-global rx disable"}, "switch-pfc", "qos pfc default-global rx enable"},
    {"Watchdog", {"interface swp5 link state up"}, "switch-watchdog", "interface swp5 qos pfc-watchdog state enable"},
    {"EcnOff", {kEcn3 + "ecn disable"}, "switch-ecn", kEcn3 + "ecn enable"},
    {"EcnMin", {kEcn3 + "min-threshold 150001"}, "switch-ecn", kEcn3 + "min-threshold 150000"},
    {"EcnMax", {kEcn3 + "max-threshold 200000"}, "switch-ecn", kEcn3 + "max-threshold 1500000"},
    {"EcnProbability", {kEcn3 + "probability 20"}, "switch-ecn", kEcn3 + "probability 100"},
    {"AdaptiveRouting",
     {"interface swp4 router adaptive-routing enable on"},
     "switch-adaptive-routing",
     "router adaptive-routing enable on"}};

INSTANTIATE_TEST_SUITE_P(Each, OneSwitchFault, testing::ValuesIn(kSwitchFaults), testing::PrintToStringParamName());

TEST(SwitchCheck, ASiteCanAskForAStrictClass) {
  Standard strict = kLossless;
  strict.scheduler = Scheduler::strict;
  EXPECT_THAT(items_graded(check_switch(switch_of({kGoodLeaf}), strict, {}), Grade::fail),
              ElementsAre("switch-scheduler"));
  const Finding line =
      line_of(check_switch(switch_of({leaf_with({kShares + "3 mode strict"})}), strict, {}), "switch-scheduler");
  EXPECT_EQ(line.grade, Grade::pass);
  EXPECT_EQ(line.found, "class 3, strict");
}

TEST(SwitchCheck, ALossyStandardWantsNoPfc) {
  EXPECT_THAT(items_graded(check_switch(switch_of({kGoodLeaf}), kLossy, {}), Grade::fail),
              ElementsAre("switch-mode", "switch-pfc"));
  const Findings lossy = check_switch(switch_of({leaf_with({"qos roce mode lossy", "qos roce"})}), kLossy, {});
  EXPECT_EQ(items_graded(lossy, Grade::pass).size(), lossy.size());
}

TEST(SwitchCheck, AdaptiveRoutingNeedsPlainRoutedPorts) {
  const auto line = [](const Strings& settings) {
    Standard required = kLossless;
    required.adaptive_routing = true;
    return line_of(check_switch(switch_of({leaf_with(settings)}), required, {}), "switch-adaptive-routing");
  };
  const std::string on = "router adaptive-routing state enabled";
  EXPECT_EQ(line({}).found, "off");
  EXPECT_EQ(line({on}).found, "on globally, but on no interface");
  EXPECT_EQ(line({on, "interface swp3-4 " + on}).grade, Grade::pass);
  EXPECT_THAT(line({on, "interface swp4 " + on, "interface up bond member swp4"}).found, HasSubstr("member of a bond"));
  EXPECT_THAT(line({on, "interface up " + on, "interface up bond member swp4"}).found, HasSubstr("for a bond"));
  EXPECT_THAT(line({on, "interface swp4 " + on, "interface swp4 bridge domain br"}).found, HasSubstr("bridge port"));
  EXPECT_THAT(line({on, "interface swp4.7 " + on}).found, HasSubstr("subinterface"));
  EXPECT_THAT(line({on, "interface vlan7 " + on}).mend, Contains("nv unset interface vlan7 router adaptive-routing"));
}

TEST(SwitchCheck, SetsThresholdsBesideTheBandwidthDelayProduct) {
  const auto check = [](double rtt, double gbps) {
    return check_switch(switch_of({kGoodLeaf}), kLossless, {"", rtt, gbps});
  };
  EXPECT_EQ(line_of(check(8e-6, 400), "switch-ecn-bdp").found,
            "400 Gb/s x 8 us is 400000 B; ECN marks from 0.38 to 3.75 times that");
  EXPECT_THAT(items_graded(check(8e-6, 400), Grade::fail), IsEmpty());
  EXPECT_THAT(items_graded(check(1e-4, 400), Grade::fail), ElementsAre("switch-ecn-bdp"));
  EXPECT_THAT(items_graded(check(8e-6, 0), Grade::unknown), ElementsAre("switch-ecn-bdp"));
}

TEST(SwitchCheck, FindsADeadlock) {
  const Findings findings = check_switch(switch_of({kGoodLeaf, kWatchdogTable}), kLossless, {});
  EXPECT_THAT(items_graded(findings, Grade::fail), ElementsAre("switch-deadlock"));
  EXPECT_EQ(line_of(findings, "switch-deadlock").where, "swp2");
}

TEST(SwitchCheck, OnlyALossyFabricMayDiscardData) {
  const SwitchModel model = switch_of({kGoodLeaf, R"($ nv show interface swp1 qos roce counters
                               operational
-----------------------------  -----------
tx-stats
  tx-cnp-stats
    unicast-no-buffer-discard  0
  tx-roce-stats
    unicast-no-buffer-discard  12
)"});
  EXPECT_THAT(items_graded(check_switch(model, kLossless, {}), Grade::fail), ElementsAre("switch-discards"));
  EXPECT_EQ(line_of(check_switch(model, kLossy, {}), "switch-discards").grade, Grade::pass);
}

TEST(SwitchCheck, WhatTheFilesDoNotSayIsUnknown) {
  const Findings nothing = check_switch(switch_of({}), kLossless, {});
  EXPECT_EQ(items_graded(nothing, Grade::unknown).size(), 10);
  const Findings undefined =
      check_switch(switch_of({leaf_with({"interface swp1 qos mapping profile absent"})}), kLossless, {});
  EXPECT_THAT(items_graded(undefined, Grade::unknown),
              ElementsAre("switch-trust", "switch-roce-dscp", "switch-cnp-dscp"));
  EXPECT_EQ(line_of(check_switch(switch_of({kGoodLeaf}), kLossless, {"swp9"}), "switch-mtu").grade, Grade::unknown);
}

TEST(SwitchCheck, LooksAtThePortsAskedForOrElseThoseInUse) {
  const SwitchModel model = switch_of({leaf_with(
      {"interface swp1 link mtu 1500", "interface swp5 link state down", "interface swp6 link breakout 2x"})});
  EXPECT_THAT(items_graded(check_switch(model, kLossless, {}), Grade::fail), ElementsAre("switch-mtu"));
  EXPECT_THAT(items_graded(check_switch(model, kLossless, {"swp2,3-4"}), Grade::fail), IsEmpty());
  for (const std::string ports : {"1-4", "eth0", "swp4-1", "swp1-", "swp1-4000000000", ","}) {
    EXPECT_THAT(usage_error_of([&] { check_switch(model, kLossless, {ports}); }), HasSubstr("--switch-ports " + ports));
  }
}

}  // namespace nictune::fabric_test
