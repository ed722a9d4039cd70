#include "tests/support/expectations.h"

namespace nictune::testing {
namespace {

// "rp_time_reset=100 rp_ai_rate_P1=50".
std::string knobs_in(const Path& file) {
  const Ran ran = run({"nictune", "--json", "profiles", file});
  Strings knobs;
  for (const Json& knob : ran.json().value("knobs", Json::array())) {
    knobs.push_back(fmt::format("{}{}={}", knob["setting"].get<std::string>(),
                                knob["port"] == 0 ? "" : "_P" + knob["port"].dump(), knob["value"].dump()));
  }
  return ran.exit == 0 ? join(knobs, " ") : ran.said();
}

}  // namespace

TEST(Profiles, BuiltInOnesSayWhereTheirNumbersComeFrom) {
  const Json profiles = run({"nictune", "--json", "profiles"}).json()["profiles"];
  EXPECT_GE(profiles.size(), 6U);
  EXPECT_EQ(knobs_in("allreduce"), "rp_time_reset=100");
  EXPECT_EQ(knobs_in("allreduce-fast"), "rp_time_reset=50 rp_ai_rate=50");
  EXPECT_EQ(knobs_in("long-haul"), "rp_time_reset=5000 rp_min_dec_fac=95 rp_clamp_tgt_rate=1");
  for (const char* name : {"firmware-default", "allreduce", "allreduce-fast", "long-haul", "lossless", "lossy"}) {
    EXPECT_THAT(run({"nictune", "--json", "profiles", name}), Exits(0, {"has not measured these values on hardware"}));
  }
}

TEST(Profiles, TakeAliasesUnitsAndFilesAsPeopleSaveThem) {
  const ScratchFolder folder;
  folder.write("base.toml", "extends = 'allreduce-fast'\n[knobs]\nrp_gd_P2 = 10\nrp_threshold_p2 = 3\n");
  const Path file = folder.write("pods.toml",
                                 "\xef\xbb\xbf# Our pods\r\n\r\nExtends = \"base\"\r\n[Knobs]\r\nRPG_TIME_RESET_P1 = "
                                 "\"0.08 ms\"\r\nDCQCN_RL_HAI = \"1.5Gb/s\"\r\n"
                                 "Rp_Clamp_Tgt_Rate = true\r\nrp_gd = \"9\"\r\nrp_min_dec_fac = \"80%\"");
  EXPECT_EQ(knobs_in(file),
            "rp_time_reset=50 rp_time_reset_P1=80 rp_threshold_P2=3 rp_ai_rate=50 rp_hai_rate=1500 rp_gd=9 "
            "rp_min_dec_fac=80 rp_clamp_tgt_rate=1");
  EXPECT_EQ(knobs_in(folder.write("shown.toml", run({"nictune", "profiles", file}).out)), knobs_in(file));
}

TEST(Profiles, BadInputGetsTheFileTheLineAndTheCauseBeforeAnyTool) {
  const VirtualNode node({"--cards", "1"});
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[knobs]\nrp_time_rest = 1", ":2: unknown knob rp_time_rest (did you mean rp_time_reset?)"},
      {"descripton = 'x'", ":1: unknown key descripton (did you mean description?)"},
      {"[knob]\nrp_gd = 1", ":2: unknown section [knob] (did you mean knobs?)"},
      {"rp_gd = 10", "knobs go under [knobs]"},
      {"[knobs]\n\nrp_byte_reset = 131072", ":3: rp_byte_reset = 131072 is out of range: 0 to 32767"},
      {"[knobs]\nrp_gd = -1", "out of range"},
      {"[knobs]\nrp_time_reset = 4294967301", "out of range"},
      {"[knobs]\nrp_time_reset = '100ms'", ":2: rp_time_reset is in µs"},
      {"[knobs]\nrp_ai_rate = '5MB/s'", "reads as bytes"},
      {"[knobs]\nrp_ai_rate = '5us'", "wrong unit \"us\""},
      {"[knobs]\nrp_ai_rate = 1.500", "needs a whole number"},
      {"[knobs]\nrp_ai_rate = [5]", "not a list"},
      {"[knobs]\nrp_ai_rate = 5\nDCQCN_RL_AI = 6", ":3: DCQCN_RL_AI is the same knob as rp_ai_rate on line 2"},
      {"[knobs]\nDCQCN_GD = 8", "rp_dce_tcp_g"},
      {"[knobs]\nroce_cc_prio_mask = 8", "never writes it"},
      {"extends = 'bad'", ":1: extends forms a cycle"},
      {"extends = 'alreduce'", "did you mean allreduce?"},
      {"[qos]\npfc = true", "needs roce_priority"},
      {"[qos]\nroce_dscp = 64", ":2: roce_dscp needs a whole number from 0 to 63"},
      {"Our pods\n[knobs]\nrp_gd = 10", ":1: not TOML"},
      {"[knobs]\nrp_time_reset = 80µs", ":2: not TOML"},
      {"", "sets nothing"},
      {std::string(5000, 'a') + " = 1", "a line of over 4096 bytes"},
      {std::string((1 << 20) + 1, '\n'), "larger than the limit of 1 MiB"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(node.force_apply({node.write("bad.toml", text)}), Exits(2, {"bad.toml", cause})) << cause;
  }
  EXPECT_THAT(node.force_apply({"--set", "rp_gd=16"}), Exits(2, {"--set rp_gd=16", "out of range"}));
  EXPECT_THAT(node.force_apply({"--set", "rp_gd_P2=10"}), Exits(2, {"port 2"}));
  EXPECT_EQ(node.launches(), 0U);
}

TEST(Profiles, ASitesProfileMayBuildOnTheBuiltInOneOfItsName) {
  const VirtualNode node({"--cards", "1"});
  node.write("etc/nictune/profiles/allreduce.toml", "extends = 'allreduce'\nknobs.rp_gd = 10\n");
  node.write("etc/nictune/profiles/broken.toml", "knobs.rp_gd = 99\n");
  EXPECT_THAT(node.nictune({"profiles", "allreduce"}), Exits(0, {"rp_time_reset = 100", "rp_gd = 10"}));
  EXPECT_THAT(node.nictune({"profiles"}), Exits(0, {"broken NOT VALID"}));
}

TEST(Configuration, AMistakeStopsEveryCommandWithItsLine) {
  const VirtualNode node({"--cards", "1"});
  node.write("etc/nictune/config.toml", "expect_nics = 1\ntool_timeout = 120\n");
  EXPECT_THAT(node.nictune({"status"}), Exits(2, {"config.toml:2: tool_timeout needs a time with its unit"}));
  node.write("etc/nictune/config.toml", "expected_busbw = 370\n");
  EXPECT_THAT(node.nictune({"status"}), Exits(2, {"belongs under [diagnosis]"}));
}

TEST(Knobs, AreExplainedUnderAnyName) {
  EXPECT_THAT(run({"nictune", "knobs", "dcqcn_rl_ai"}),
              Exits(0, {"rp_ai_rate", "Mb/s", "0 to 131071", "RPG_AI_RATE_P1", "makes senders faster"}));
  EXPECT_EQ(run({"nictune", "knobs", "--json"}).json()["knobs"].size(), 20U);
}

TEST(Usage, ErrorsAreJsonTooAndNameTheNearestWord) {
  const Ran ran = run({"nictune", "--json", "rolback"});
  EXPECT_THAT(ran, Exits(2));
  EXPECT_THAT(ran.json()["error"], HasSubstr("did you mean rollback?"));
  EXPECT_THAT(run({"nictune"}), Exits(2, {"name a command"}));
  EXPECT_THAT(run({"nictune", "--root", "", "status"}), Exits(2, {"--root is empty"}));
  const VirtualNode node({"--cards", "1"});
  EXPECT_THAT(node.nictune({"apply", "allreduce", "--confirm-within", "10"}), Exits(2, {"needs a time with its unit"}));
  EXPECT_THAT(node.force_apply({"allreduce", "--live-only", "--next-boot-only"}), Exits(2, {"exclude each other"}));
  EXPECT_THAT(node.nictune({"apply", "allreduce", "--yes", "--override", " "}),
              Exits(2, {"--override needs some text"}));
}

TEST(Usage, EveryHelpKeepsTo80Columns) {
  for (const Strings& path : {Strings{}, Strings{"fleet"}}) {
    const std::string commands = run(Strings{"nictune", "complete", "--"} + path + Strings{""}).out;
    EXPECT_GE(split(commands).size(), 10U);
    for (const std::string_view command : split(commands)) {
      const Ran help = run(Strings{"nictune"} + path + Strings{std::string(command), "--help"});
      EXPECT_THAT(help, Exits(0, {"Usage:"}));
      for (const std::string_view line : split(help.out, "\n")) EXPECT_LE(width_of(line), 80U) << line;
    }
  }
}

}  // namespace nictune::testing
