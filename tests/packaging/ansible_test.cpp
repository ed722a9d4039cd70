// The role, on a local connection, installs the tarball into a virtual node's folder and tunes that node.
#include "tests/packaging/shipped.h"

namespace nictune::testing {
namespace {

class AnsibleRole : public ::testing::Test {
 protected:
  Ran play(const Strings& options = {}) const {
    const Json variables{{"ansible_python_interpreter", "/usr/bin/python3"},
                         {"nictune_tarball", package_file("nictune", ".tar.gz")},
                         {"nictune_prefix", prefix_},
                         {"nictune_root", node_.root()},
                         {"nictune_profile_files", Strings{profile_}},
                         {"nictune_profile", "pods"},
                         {"nictune_reason", "OPS-42 'quoted'"}};
    const Json playbook =
        Json::array({{{"hosts", "all"}, {"gather_facts", false}, {"roles", Strings{"nictune"}}, {"vars", variables}}});
    const std::string home = control_.path();
    return run(Strings{"ansible-playbook", "--inventory", "localhost,", "--connection", "local",
                       control_.write("play.json", to_text(playbook))} +
                   options,
               {{"ANSIBLE_ROLES_PATH=" + packaging_file("ansible/roles"), "ANSIBLE_HOME=" + home,
                 "ANSIBLE_REMOTE_TMP=" + home, "ANSIBLE_PIPELINING=1"}});
  }

  VirtualNode node_{{"--cards", "2"}};
  ScratchFolder control_;
  Path prefix_ = node_.root() / "usr/local";
  Path profile_ = control_.write("pods.toml", "[knobs]\nrp_time_reset = 80\n");
};

TEST_F(AnsibleRole, InstallsAndAppliesWithTrueChangedAndCheckMode) {
  const std::string before = node_.snapshot();
  EXPECT_THAT(play({"--check"}), Exits(0, {"changed=2 "}));
  EXPECT_FALSE(exists(prefix_));

  // Without evidence the gate refuses, and the play fails with nictune's words.
  const Ran refused = play();
  EXPECT_NE(refused.exit, 0);
  EXPECT_THAT(refused.said(), ::testing::AllOf(HasSubstr("Refused"), HasSubstr("failed=1")));
  EXPECT_TRUE(exists(prefix_ / "bin/nictune"));

  EXPECT_THAT(play({"--check", "--extra-vars", "nictune_override=rehearsal"}), Exits(0, {"changed=1 "}));
  EXPECT_EQ(node_.snapshot(), before);

  ASSERT_EQ(node_.diagnose({"over-reacting"}).at("verdict"), "over-reacting");
  EXPECT_THAT(play(), Exits(0, {"changed=1 "}));
  EXPECT_EQ(node_.values("RPG_TIME_RESET"), "80/300/80");
  EXPECT_EQ(node_.entries().at(0).at("reason"), "OPS-42 'quoted'");

  EXPECT_THAT(play(), Exits(0, {"changed=0 "}));
}

}  // namespace
}  // namespace nictune::testing
