#include "tests/unit/fabric_fixtures.h"

namespace nictune::fabric_test {

const HostPath kGoodHost = {"mlx5_[0-7]", 26, 3, 48, 9000, true, true, true};

template <class Field>
HostPath host_with(std::optional<Field> HostPath::* field, Field value, HostPath host = kGoodHost) {
  host.*field = value;
  return host;
}

// "step: detail" of each link with this grade.
Strings links_of(const HostPath& host, const Strings& files, Grade grade = Grade::fail) {
  const Chain chain = follow_chain(host, switch_of(files), {});
  return mapped(filtered(chain.links, [&](const ChainLink& link) { return link.grade == grade; }),
                [](const ChainLink& link) { return link.step + ": " + link.detail; });
}

TEST(PacketChain, HoldsWhenLosslessAndWhenLossy) {
  EXPECT_EQ(links_of(kGoodHost, {kGoodLeaf}, Grade::pass).size(), 8);
  EXPECT_EQ(links_of(host_with(&HostPath::pfc, false), {leaf_with({"qos roce mode lossy"})}, Grade::pass).size(), 8);
}

TEST(PacketChain, BreaksWhenTrustDiffers) {
  EXPECT_THAT(links_of(kGoodHost, {leaf_with({"qos mapping default-global trust l2"})}),
              ElementsAre("classify: the switch ignores DSCP"));
  EXPECT_THAT(links_of(host_with(&HostPath::trusts_dscp, false), {kGoodLeaf}),
              ElementsAre(HasSubstr("the NIC by the VLAN tag")));
}

TEST(PacketChain, BreaksWhenPrioritiesDiffer) {
  EXPECT_THAT(links_of(host_with(&HostPath::roce_priority, 4), {kGoodLeaf}),
              ElementsAre("classify: DSCP 26 goes to priority 3 on the switch, but to 4 on the NIC"));
}

TEST(PacketChain, BreaksWhenRocePacketsDoNotFit) {
  EXPECT_THAT(links_of(kGoodHost, {leaf_with({"interface swp2 link mtu 1500"})}),
              ElementsAre("forward: MTU 9000 on the NIC, 1500 on the switch: full packets are dropped (on swp2)"));
  EXPECT_THAT(links_of(kGoodHost, {leaf_with({"interface swp2 link mtu 4200"})}), IsEmpty());
}

TEST(PacketChain, BreaksWhenOneEndHasNoPfc) {
  EXPECT_THAT(links_of(host_with(&HostPath::pfc, false), {kGoodLeaf}), ElementsAre(HasSubstr("on at the switch only")));
  EXPECT_THAT(links_of(kGoodHost, {leaf_with({"qos roce mode lossy"})}), ElementsAre(HasSubstr("on at the NIC only")));
}

TEST(PacketChain, BreaksWhenRoceMissesTheLosslessClass) {
  const HostPath unmarked = {"", 0, 0, 48, 9000, true, false, true};
  EXPECT_THAT(links_of(unmarked, {kGoodLeaf}), ElementsAre(HasSubstr("priority 0, which has no PFC")));
}

TEST(PacketChain, BreaksInADeadlock) {
  EXPECT_THAT(links_of(kGoodHost, {kGoodLeaf, kWatchdogTable}),
              ElementsAre("pause: class 3 is in PFC deadlock (on swp2)"));
}

TEST(PacketChain, BreaksWhenTheClassDoesNotMark) {
  for (const std::string setting : {"ecn disable", "probability 0"}) {
    EXPECT_THAT(links_of(kGoodHost, {leaf_with({"qos congestion-control default-global traffic-class 3 " + setting})}),
                ElementsAre(HasSubstr("mark: class 3")));
  }
}

TEST(PacketChain, BreaksWhenDcqcnIsOff) {
  EXPECT_THAT(links_of(host_with(&HostPath::ecn, false), {kGoodLeaf}),
              ElementsAre(HasSubstr("notify: "), HasSubstr("slow-down: ")));
}

TEST(PacketChain, BreaksWhenCnpsQueueBadly) {
  EXPECT_THAT(links_of(host_with(&HostPath::cnp_dscp, 8), {kGoodLeaf}),
              ElementsAre("return: DSCP 8: CNPs wait in the default class 0"));
  EXPECT_THAT(links_of(host_with(&HostPath::cnp_dscp, 26), {kGoodLeaf}), ElementsAre(HasSubstr("with the RoCE data")));
  EXPECT_THAT(
      links_of(kGoodHost, {leaf_with({"qos egress-queue-mapping default-global switch-priority 6 traffic-class 2",
                                      "qos egress-scheduler default-global traffic-class 2-3 mode strict"})}),
      ElementsAre(HasSubstr("class 2, strict, behind RoCE's strict class 3")));
}

TEST(PacketChain, WhatIsNotKnownNeitherHoldsNorBreaks) {
  EXPECT_EQ(links_of({}, {kGoodLeaf}, Grade::unknown).size(), 8);
  EXPECT_EQ(links_of(kGoodHost, {}, Grade::unknown).size(), 5);
  EXPECT_THAT(links_of(kGoodHost, {}), IsEmpty());
}

TEST(PacketChain, IsDrawn) {
  EXPECT_EQ(draw_chain(follow_chain(host_with(&HostPath::cnp_dscp, 0), switch_of({kGoodLeaf}), {})),
            R"(The path of a packet, its ECN mark and the CNP, for mlx5_[0-7]
  sender   ok     send      data leaves with DSCP 26 on priority 3
     v data
  switch   ok     classify  DSCP 26 goes to priority 3, class 3, weighted (DWRR
     |                      50%)
     |     ok     forward   MTU 9000 on the NIC, 9216 on the switch
     |     ok     pause     PFC is on for priority 3 at both ends
     |     ok     mark      class 3 marks from 150000 B to 1500000 B at 100%
     v marked data
  receiver ok     notify    a mark is answered by a CNP with DSCP 0
     v CNP
  switch   BROKEN return    DSCP 0: CNPs wait in the default class 0
     v CNP
  sender   ok     slow-down the CNP cuts the flow's rate
To mend 'return':
  nictune apply --set np_cnp_dscp=48
)");
}

TEST(PacketChain, AllButCommandsFitsEightyColumnsWithManyPorts) {
  const Chain chain = follow_chain(kGoodHost, switch_of({leaf_with({"interface swp5-40s0-1 link mtu 1500"})}), {});
  const std::string drawing = draw_chain(chain);
  EXPECT_THAT(drawing, HasSubstr("swp40s0-1"));
  for (const auto line : split(drawing, "\n")) EXPECT_TRUE(line.size() <= 80 || line.starts_with("  nv set ")) << line;
}

}  // namespace nictune::fabric_test
