#include "tests/unit/fabric_fixtures.h"

namespace nictune::fabric_test {

class NvueCaptures : public CaptureTest {
 protected:
  // The plain capture's model, once every other form of it has given the same checklist.
  SwitchModel read(const std::string& name, const std::string& command) {
    const Strings forms = forms_of("nvue/" + name, command);
    const auto checklist = [](const std::string& text) {
      return check_switch(read_switch({{"swp1.txt", text}}), kLossless, {});
    };
    findings_ = checklist(forms.front());
    for (const auto& form : forms) EXPECT_EQ(to_text(checklist(form), 1), to_text(findings_, 1)) << form;
    return read_switch({{"swp1.txt", forms.front()}});
  }

  std::string found(const std::string& item) const { return line_of(findings_, "switch-" + item).found; }
  Strings graded(Grade grade) const { return items_graded(findings_, grade); }

  Findings findings_;
};

TEST_F(NvueCaptures, RoceOfTheSwitch) {
  const SwitchPort port = read("show-qos-roce-lossless.txt", "nv show qos roce").any_other_port;
  EXPECT_THAT(graded(Grade::fail), IsEmpty());
  EXPECT_THAT(graded(Grade::unknown), ElementsAre("switch-mtu", "switch-watchdog"));
  EXPECT_EQ(found("ecn"), "class 3: from 146.48 KB to 1.43 MB at 100%");
  EXPECT_EQ(found("cnp-class"), "CNPs use class 6, strict, ahead of RoCE");
  EXPECT_EQ(port.ecn.of_class[0].on, true);
  EXPECT_FALSE(port.ecn.of_class[3].min->may_be(150010));
}

TEST_F(NvueCaptures, StateKeyBelowABanner) {
  read("show-qos-roce-state-key-ssh-banner.txt", "ssh leaf01 nv show qos roce");
  EXPECT_THAT(graded(Grade::pass), ElementsAre("switch-mode"));
  EXPECT_THAT(graded(Grade::fail), IsEmpty());
}

TEST_F(NvueCaptures, RoceStatusOfAPort) {
  read("show-interface-roce-status.txt", "nv show interface swp1 qos roce status");
  EXPECT_THAT(graded(Grade::fail), IsEmpty());
  EXPECT_THAT(graded(Grade::unknown), ElementsAre("switch-mtu", "switch-watchdog"));
  EXPECT_EQ(found("ecn"), "class 3: from 153.00 KB to 1.43 MB at 100%");
}

TEST_F(NvueCaptures, RoceCounters) {
  read("show-interface-roce-counters.txt", "nv show interface swp1 qos roce counters");
  EXPECT_EQ(found("discards"), "RoCE 0 in and 663060754115 out, CNPs 0; 693777677344 ECN marks");
  EXPECT_THAT(graded(Grade::pass), IsEmpty());
}

TEST_F(NvueCaptures, Watchdog) {
  const SwitchPort port =
      read("show-interface-pfc-watchdog.txt", "nv show interface swp1 qos pfc-watchdog").ports.at("swp1");
  EXPECT_THAT(graded(Grade::pass), ElementsAre("switch-watchdog"));
  EXPECT_EQ(found("deadlock"), "class 2, 7 in deadlock; 8 deadlocks counted");
  EXPECT_EQ(port.watchdog_of_class.at(1).deadlocks, 3);
}

TEST_F(NvueCaptures, CongestionControl) {
  const SwitchPort port =
      read("show-qos-congestion-control.txt", "nv show qos congestion-control default-global").any_other_port;
  for (int queue = 0; queue < kSwitchQueues; ++queue) {
    EXPECT_EQ(port.ecn.of_class[queue].on, queue == 4 || queue == 5 || queue == 7);
  }
  EXPECT_EQ(port.ecn.of_class[7].min->least_bytes, 40000);
  EXPECT_EQ(port.ecn.of_class[7].max->most_bytes, 200000);
}

TEST_F(NvueCaptures, Commands) {
  const SwitchModel model = read("config-commands-roce-watchdog.txt", "nv config show -o commands");
  EXPECT_EQ(std::ranges::count_if(model.ports, [](const auto& port) { return port.second.watchdog == true; }), 40);
  EXPECT_EQ(model.ports.at("swp25s1").watchdog, true);
  EXPECT_THAT(graded(Grade::fail), ElementsAre("switch-watchdog"));
  EXPECT_EQ(line_of(findings_, "switch-watchdog").where, "swp59s0-5,swp61s0-5,swp63s0-5");
  EXPECT_EQ(found("mode"), "lossless");
}

TEST_F(NvueCaptures, YamlWithNoRoce) {
  read("config-show-yaml-5.15-no-roce.yaml", "nv config show");
  EXPECT_EQ(found("mode"), "RoCE is not configured");
  EXPECT_EQ(line_of(findings_, "switch-mode").where, "swp2,swp6");
}

TEST_F(NvueCaptures, JsonWithRoceOff) {
  const SwitchPort port = read("rest-applied-5.5.1-roce-off.json", "curl -s $URL").any_other_port;
  EXPECT_THAT(graded(Grade::fail),
              ElementsAre("switch-mode", "switch-trust", "switch-pfc", "switch-ecn", "switch-watchdog"));
  EXPECT_THAT(graded(Grade::unknown), ElementsAre("switch-mtu"));  // eth0 is no switch port
  EXPECT_THAT(line_of(findings_, "switch-mode").mend, Contains("nv set qos roce enable on"));
  EXPECT_TRUE(port.ecn.of_class[0].min->may_be(150000) && port.ecn.of_class[0].max->may_be(1500000));
}

}  // namespace nictune::fabric_test
