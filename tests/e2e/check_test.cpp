#include "tests/support/expectations.h"

namespace nictune::testing {
namespace {

constexpr const char* kSecondPort = "sys/class/infiniband/mlx5_3/";

class GoodHost : public VirtualNode {
 public:
  explicit GoodHost(const Strings& options = {}) : VirtualNode(Strings{"--cards", "3"} + options) {
    write("etc/nictune/config.toml", "expect_nics = 3\n");
    write("etc/nccl.conf", "NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4\nNCCL_IB_TC=106\n");
  }

  void dcb(const std::string& object, const std::string& verb, const Strings& values) const {
    EXPECT_THAT(run(Strings{root() / "usr/bin/dcb", object, verb, "dev", "enp64s0f0np0"} + values), Exits(0));
  }
  void set_port_file(const std::string& name, const std::string& text) const { write(kSecondPort + name, text); }

  // "fail mtu on mlx5_3", for each line that does not pass.
  std::string complaints(const Strings& arguments = {}, const Surroundings& surroundings = {}) const {
    const Ran ran = nictune(Strings{"--json", "check"} + arguments, surroundings);
    Strings lines;
    for (const Json& line : ran.json().value("findings", Json::array())) {
      if (line["grade"] == "pass") continue;
      EXPECT_FALSE(line["mend"].empty() || line["wanted"].empty()) << line;
      lines.push_back(fmt::format("{} {}{}", line.value("grade", ""), line.value("item", ""),
                                  line.value("where", "").empty() ? "" : " on " + line.value("where", "")));
    }
    EXPECT_EQ(ran.exit, lines.empty() ? 0 : 1) << ran;
    return join(lines);
  }
};

struct Breakage {
  const char* name;
  std::function<void(const GoodHost&)> cause;
  const char* complaints;
};

std::vector<Breakage> breakages() {
  using Host = const GoodHost&;
  return {
      {"Nothing", [](Host) {}, ""},
      {"Count", [](Host host) { host.rig("remove", {"4f"}); }, "fail nics"},
      {"Link", [](Host host) { host.set_port_file("ports/1/state", "1: DOWN"); },
       "fail link on mlx5_3, unknown rate on mlx5_3"},
      {"Rate", [](Host host) { host.set_port_file("ports/1/rate", "200 Gb/sec (2X NDR)"); }, "fail rate on mlx5_3"},
      {"Firmware", [](Host host) { host.rig("upgrade", {"28.41.1000", "--only", "40"}); }, "fail firmware on mlx5_3"},
      {"LinkErrors", [](Host host) { host.rig("traffic", {"0.1", "bad-cable", "--only", "40"}); },
       "fail link-errors on mlx5_3"},
      {"Mtu", [](Host host) { host.write("sys/class/net/enp64s0f0np0/mtu", "1500"); }, "fail mtu on mlx5_3"},
      {"Trust", [](Host host) { host.dcb("app", "flush", {"dscp-prio"}); },
       "fail trust on mlx5_3, fail roce-dscp on mlx5_3, fail cnp-dscp on mlx5_3"},
      {"RoceDscp", [](Host host) { host.dcb("app", "replace", {"dscp-prio", "26:0"}); }, "fail roce-dscp on mlx5_3"},
      {"CnpDscp", [](Host host) { host.dcb("app", "del", {"dscp-prio", "48:6"}); }, "fail cnp-dscp on mlx5_3"},
      {"CnpMarking", [](Host host) { host.set_live("40", "np_cnp_dscp", "0"); }, "fail cnp-marking on mlx5_3"},
      {"Pfc", [](Host host) { host.dcb("pfc", "set", {"prio-pfc", "3:off", "4:on"}); }, "fail pfc on mlx5_3"},
      {"Ets", [](Host host) { host.dcb("ets", "set", {"tc-tsa", "3:strict", "tc-bw", "all:0"}); },
       "fail ets on mlx5_3"},
      {"Dcbx", [](Host host) { host.write("netdev/enp64s0f0np0/dcbx", "\x0c"); }, "fail dcbx on mlx5_3"},
      {"Lldpad", [](Host host) { host.write("proc/9/comm", "lldpad\n"); }, "fail dcbx"},
      {"Ecn",
       [](Host host) {
         host.set_flash("40", "ROCE_CC_PRIO_MASK_P1=247");
         host.rig("reboot");
       },
       "fail ecn on mlx5_3"},
      {"Gid", [](Host host) { host.set_port_file("ports/1/gids/1", "0000:0000:0000:0000:0000:0000:0000:0000"); },
       "fail gid on mlx5_3"},
      {"ForcedClass", [](Host host) { host.set_port_file("tc/1/traffic_class", "Global tclass=160\n"); },
       "fail forced-dscp on mlx5_3"},
      {"NcclHca", [](Host host) { host.write("etc/nccl.conf", "NCCL_IB_HCA=^mlx5_3\nNCCL_IB_TC=104\n"); },
       "fail nccl-hca"},
      {"NcclQuotes", [](Host host) { host.write("etc/nccl.conf", "NCCL_IB_HCA=\"mlx5\"\nNCCL_IB_TC=104\n"); },
       "fail nccl-hca"},
      {"NcclTc", [](Host host) { host.write("etc/nccl.conf", "NCCL_IB_TC=26\n"); }, "fail nccl-tc"},
      {"NoDcb", [](Host host) { std::filesystem::remove(host.root() / "usr/bin/dcb"); },
       "unknown trust, unknown roce-dscp, unknown cnp-dscp, unknown pfc, unknown ets, unknown dcbx"},
      {"NoEthtool", [](Host host) { std::filesystem::remove(host.root() / "usr/bin/ethtool"); }, "unknown link-errors"},
      {"NoFlashTool", [](Host host) { std::filesystem::remove(host.root() / "usr/bin/mstconfig"); }, "unknown ecn"},
  };
}

std::ostream& operator<<(std::ostream& stream, const Breakage& breakage) { return stream << breakage.name; }

class Checklist : public ::testing::TestWithParam<Breakage> {};

TEST_P(Checklist, ComplainsOfJustWhatIsBroken) {
  const GoodHost host;
  GetParam().cause(host);
  EXPECT_EQ(host.complaints(), GetParam().complaints);
}

INSTANTIATE_TEST_SUITE_P(Lines, Checklist, ::testing::ValuesIn(breakages()));

TEST(Check, EndsWithASixLineSummary) {
  const Ran ran = GoodHost().nictune({"check"});
  const auto lines = split(ran.out, "\n");
  const Strings titles{"RoCE version", "State", "PFC", "ECN", "DSCP", "MTU and GID"};
  for (std::size_t i = 0; i < titles.size(); ++i) {
    EXPECT_THAT(std::string(lines.at(lines.size() - 6 + i)), ::testing::ContainsRegex("^" + titles[i] + " +pass"));
  }
}

TEST(Check, InfiniBandWithNoSubnetManager) {
  const GoodHost host({"--link-layer", "InfiniBand"});
  host.set_port_file("ports/1/state", "2: INIT");
  host.set_port_file("ports/1/sm_lid", "0x0");
  EXPECT_THAT(host.nictune({"check"}), Exits(1, {"no subnet manager on mlx5_3", "opensm"}));
}

TEST(Check, OfedsLiveSwitchDecidesEcnAndAnEmptyOneIsUnknown) {
  const GoodHost host({"--live", "ofed"});
  host.write("sys/class/net/enp64s0f0np0/ecn/roce_rp/enable/3", "0");
  host.write("sys/class/net/enp24s0f0np0/ecn/roce_np/enable/3", "");
  EXPECT_EQ(host.complaints(), "unknown ecn on mlx5_0, fail ecn on mlx5_3");
}

TEST(Check, APrefixInNcclIbHcaAlsoMatchesLongerNamesAndTheEnvironmentWins) {
  const VirtualNode node({"--storage"});
  node.write("etc/nccl.conf", "NCCL_IB_HCA=^=mlx5_1,mlx5_2,mlx5_7,mlx5_8\nNCCL_IB_TC=106\n");
  EXPECT_THAT(node.nictune({"check"}), Exits(0));
  EXPECT_THAT(node.nictune({"check"}, {{"NCCL_IB_HCA=^mlx5_1,mlx5_2,mlx5_7,mlx5_8"}}),
              Exits(1, {"in the environment: mlx5_[0,3-6,9]; wanted just mlx5_[0,3-6,9-11]"}));
}

TEST(Check, FollowsASitesProfileWhoseApplyMendsIt) {
  const GoodHost host;
  EXPECT_EQ(host.complaints({"lossy"}), "fail pfc");
  host.write("etc/nictune/profiles/site.toml",
             "extends = 'lossless'\nqos.roce_dscp = 46\n[check]\nscheduler = 'strict'\nmin_firmware = '28.100.1'\n");
  EXPECT_EQ(host.complaints({"site"}), "fail firmware, fail roce-dscp, fail ets, fail nccl-tc");
  ASSERT_THAT(host.nictune({"apply", "site", "--yes"}), Exits(0));
  EXPECT_EQ(host.complaints({}, {{"NCCL_IB_TC=184"}}), "fail firmware, fail ets");
}

TEST(Check, ABrokenChainThroughTheSwitchIsNotDcqcn) {
  const GoodHost host;
  const std::string preset = "nv set interface swp1-4 link mtu 9216\nnv set qos roce mode lossless\n";
  const Path good = host.write("good.txt", preset);
  const Path watchdog = host.write("watchdog.txt", "nv set interface swp1-4 qos pfc-watchdog state enable\n");
  const Path bad = host.write("bad.txt", preset + "nv set qos mapping default-global dscp 48 switch-priority 0\n");
  EXPECT_EQ(host.complaints({"--switch", good}), "fail switch-watchdog on swp1-4");
  EXPECT_THAT(host.nictune({"check", "--switch", good, "--switch", watchdog, "--rtt", "1.6us"}), Exits(0, {"80000"}));
  EXPECT_THAT(host.nictune({"check", "--switch", bad}),
              Exits(1, {"BROKEN return", "nv set qos mapping default-global dscp 48 switch-priority 6"}));
  EXPECT_THAT(host.nictune({"check", "--switch", host.root() / "etc/nccl.conf"}), Exits(2, {"nccl.conf"}));
  EXPECT_EQ(host.diagnose({"over-reacting"}, {"--performance", "50%", "--switch", good})["verdict"], "over-reacting");
  const Json diagnosis = host.diagnose({"over-reacting"}, {"--performance", "50%", "--switch", bad});
  EXPECT_EQ(diagnosis["verdict"], "not-dcqcn");
  EXPECT_THAT(diagnosis["rule"], HasSubstr("the chain breaks"));
}

TEST(Capture, SavesWhatATicketNeedsAndWritesNothingElse) {
  const GoodHost host;
  ASSERT_THAT(host.force_apply({"allreduce"}), Exits(0));
  host.set_live("18", "rp_gd", "10");
  const std::string journal = host.read("var/lib/nictune/journal.db");
  const std::string before = host.snapshot();
  const Strings capture{"capture", host.root() / "ticket", "--window", "0.05s"};
  EXPECT_THAT(host.nictune(capture), Exits(0));
  for (const auto& [file, part] : std::map<std::string, std::string>{{"inventory.json", "mstflint"},
                                                                     {"status.txt", "100/300/100"},
                                                                     {"check.txt", "pfc"},
                                                                     {"link-mlx5_4.txt", "Vendor"},
                                                                     {"counters.json", "rp_cnp_handled"},
                                                                     {"diagnosis.txt", "inconclusive"},
                                                                     {"history.json", "allreduce"}}) {
    EXPECT_THAT(host.read("ticket/" + file), HasSubstr(part));
  }
  EXPECT_EQ(host.snapshot(), before);
  EXPECT_TRUE(host.read("var/lib/nictune/journal.db") == journal);
  EXPECT_THAT(host.nictune(capture), Exits(2, {"is not empty"}));
}

}  // namespace
}  // namespace nictune::testing
