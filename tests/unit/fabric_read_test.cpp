#include "agent/fabric/port_list.h"
#include "tests/unit/fabric_fixtures.h"

namespace nictune::fabric_test {

const std::string kStatusTable = R"(                    operational  applied
------------------  -----------  -------
congestion-control
  congestion-mode   ecn
  enabled-tc        0,3
  max-threshold     1.43 MB
  min-threshold     39.06 KB
  probability       100
mode                lossy        lossless
)";

std::string refusal_of(const Strings& texts) {
  return usage_error_of([&] { switch_of(texts); });
}

TEST(NvueList, ExpandsAndFolds) {
  EXPECT_THAT(*expand_nvue_list("swp2-3,10,swp6-7s0-1,to-rack2"),
              ElementsAre("swp2", "swp3", "swp10", "swp6s0", "swp6s1", "swp7s0", "swp7s1", "to-rack2"));
  EXPECT_EQ(fold_nvue_list({"swp10", "swp9", "swp1s1", "swp1s0", "swp12"}), "swp1s0-1,swp9-10,swp12");
}

TEST(SwitchFiles, YamlJsonAndCommandsAgree) {
  const std::string commands =
      "nv set interface swp1-2 link mtu 4000\nnv set interface swp3 link mtu 4000\nnv set qos roce\n";
  const std::string yaml = R"(Welcome to the leaf
- header:
    model: vx
- set:
    interface:
      swp1-2: &small
        link:
          mtu: 4000
      swp3: *small
    qos:
      roce: {}
)";
  const std::string json = R"([{"set": {"interface": {"swp1,2-3": {"link": {"mtu": 4000}}}, "qos": {"roce": {}}}}])";
  const Findings expected = check_switch(switch_of({commands}), kLossless, {});
  EXPECT_THAT(items_graded(expected, Grade::fail), ElementsAre("switch-mtu", "switch-watchdog"));
  EXPECT_EQ(check_switch(switch_of({yaml}), kLossless, {}), expected);
  EXPECT_EQ(check_switch(switch_of({json}), kLossless, {}), expected);
}

TEST(SwitchFiles, ReadsJsonWithAnEscapedEmoji) {
  const auto model = switch_of({R"({"interface": {"swp1": {"description": "\ud83d\ude80", "link": {"mtu": 4000}}}})"});
  EXPECT_EQ(model.ports.at("swp1").mtu, 4000);
}

TEST(SwitchFiles, AMemberHasTheMtuOfItsBond) {
  const auto model = switch_of({leaf_with({"interface up bond member swp1-2", "interface up link mtu 1500"})});
  EXPECT_EQ(model.ports.at("swp2").mtu, 1500);
  EXPECT_EQ(model.ports.at("swp3").mtu, 9216);
}

TEST(SwitchFiles, WhatAPortRunsOverrulesItsConfigurationInAnyOrder) {
  const std::string status = "$ nv show interface swp3 qos roce status\n" + kStatusTable;
  const std::string session = status + "cumulus@leaf:~$ nv config show -o commands\n" + kGoodLeaf;
  for (const auto& model : {switch_of({kGoodLeaf, status}), switch_of({status, kGoodLeaf}), switch_of({session}),
                            read_switch({{"a", kGoodLeaf}, {"saved/leaf-swp3.txt", kStatusTable}})}) {
    const Findings findings = check_switch(model, kLossless, {});
    EXPECT_THAT(items_graded(findings, Grade::fail), ElementsAre("switch-mode", "switch-ecn"));
    EXPECT_EQ(line_of(findings, "switch-ecn").where, "swp3");
  }
}

TEST(SwitchFiles, ATableThatNamesNoPortIsStillChecked) {
  const Findings findings = check_switch(switch_of({kGoodLeaf, kStatusTable}), kLossless, {"swp1"});
  EXPECT_EQ(line_of(findings, "switch-ecn").where, "unnamed port");
  EXPECT_EQ(line_of(findings, "switch-ecn").grade, Grade::fail);
}

TEST(SwitchFiles, RefusesWhatIsSomethingElse) {
  const std::vector<std::pair<std::string, std::string>> causes = {
      {"\n", "leaf.txt: the file is empty"},
      {std::string("\xff\xfen\0v\0", 6), "UTF-16"},
      {kStatusTable + "\x1b[1mstate\x1b[0m\n", "leaf.txt:10: terminal colour codes"},
      {"$\u00a0nv\u00a0show\n" + kStatusTable, "leaf.txt:1: no-break spaces"},
      {"interface Ethernet1\n mtu 9214\n", "not from a Cumulus switch"},
      {R"({"system": {"name": "other"}})", "not from a Cumulus switch"},
      {R"({"qos": {"roce": )", "not valid YAML or JSON"},
      {"- set:\n    qos: {}\n---\n- set:\n    qos: {}\n", "leaf.txt:3: a second document"},
      {"$ nv show qos roce\nError: no such path\n", "neither a configuration nor a table"},
      {"      operational\n----  -----------\nasn   65101\n", "a table, but not one of"},
      {"operational applied\n----- ----- -----\nenable on\n", "leaf.txt:3: this line does not fit"},
      {kGoodLeaf + "net add bgp\n", "leaf.txt:3: 'net add bgp' is not an `nv set` command"},
      {kGoodLeaf + "nv unset qos roce\n", "list of changes"},
      {leaf_with({"system message pre-login 'open"}), "leaf.txt:3: a quotation mark"},
      {leaf_with({"interface swp1 link mtu 9,216"}), "'9,216' is not a whole number"},
      {leaf_with({"qos mapping p dscp 64 switch-priority 3"}), "from 0 to 63"},
      {leaf_with({"qos roce mode fast"}), "'fast' is not lossless or lossy"},
      {leaf_with({"system hostname a", "system hostname b"}), "one switch at a time"}};
  for (const auto& [text, cause] : causes) EXPECT_THAT(refusal_of({text}), HasSubstr(cause));
  const std::string prompt = "$ nv show qos roce\n";
  EXPECT_THAT(refusal_of({prompt + kStatusTable, prompt + kStatusTable + "state               enabled\n"}),
              HasSubstr("differs from the same table"));
}

TEST(SwitchFiles, EnforcesItsLimits) {
  EXPECT_THAT(refusal_of({kGoodLeaf + std::string(4U << 20U, '\n')}), HasSubstr("limit of 4 MiB"));
  EXPECT_THAT(refusal_of({leaf_with({"interface swp1-999s0-999 link mtu 1500"})}), HasSubstr("at most 8192"));
  EXPECT_THAT(refusal_of({leaf_with({"interface swp1-8000", "interface vlan1-4000"})}), HasSubstr("limit of 8192"));
  EXPECT_THAT(refusal_of({"qos: &loop\n  again: *loop\n"}), HasSubstr("limit of 32 levels"));
  std::string doubling = "qos:\n  k0: &k0 " + std::string(100'000, 'x') + "\n";
  for (int level = 1; level < 25; ++level) {
    doubling += fmt::format("  k{0}: &k{0} {{a: *k{1}, b: *k{1}}}\n", level, level - 1);
  }
  EXPECT_THAT(refusal_of({doubling}), HasSubstr("limit of 64 MiB"));
}

TEST(SwitchFiles, QuotesNothingFromAFileThatTheCallerMayNotRead) {
  const UserFile file{"private", kGoodLeaf + "secret words\n", false};
  EXPECT_EQ(usage_error_of([&] { read_switch({file}); }), file.error(0, "", "").what());
}

}  // namespace nictune::fabric_test
