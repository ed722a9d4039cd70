#include <sys/stat.h>

#include "tests/crash/stage.h"

namespace nictune::testing {
namespace {

class AsRoot : public ::testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "needs root";
  }

  // Makes `path` writable by another user in each way in turn, and then mends it.
  void expect_refused_while_others_can_write(const Path& path) const {
    const auto mode = static_cast<mode_t>(std::filesystem::status(path).permissions());
    for (const auto& [owner, extra] : {std::pair<uid_t, mode_t>{0, S_IWOTH}, {0, S_IWGRP}, {kNobody.uid, 0}}) {
      ASSERT_EQ(chown(path.c_str(), owner, 0) + chmod(path.c_str(), mode | extra), 0);
      EXPECT_THAT(node.nictune(kTune), Exits(3, {"a user other than root can write"})) << path << owner << extra;
    }
    ASSERT_EQ(chown(path.c_str(), 0, 0) + chmod(path.c_str(), mode), 0);
    EXPECT_EQ(node.launches(), 0) << path;
  }

  const VirtualNode node{kTwoCards};
};

TEST(Tools, NeverComeFromPath) {
  const VirtualNode node(kTwoCards);
  for (const std::string name : {"mstconfig", "mlxconfig", "dcb", "rdma", "ethtool", "getent"}) {
    install_script(node, "planted/" + name, R"(echo "$0" >>"$root/planted/ran")");
  }
  const Surroundings planted{.environment = {"PATH=" + (node.root() / "planted").string()}};
  EXPECT_THAT(node.nictune({"apply", "lossy", "--set", "np_cnp_dscp=46", "--yes"}, planted), Exits(0));
  std::filesystem::remove(node.root() / "usr/bin/mstconfig");
  EXPECT_THAT(node.nictune(kTune, planted), Exits(3, {"mstflint"}));
  EXPECT_EQ(node.read("planted/ran"), "");
}

// As under lockdown, where MFT reaches a card by no other name.
TEST(Tools, GetTheMstNameThatTheOperatorGave) {
  const VirtualNode node({"--cards", "1"});
  node.write("dev/mst/mt4129_pciconf0",
             "PCI configuration cycles access.\n\tdomain:bus:dev.fn=0000:18:00.0 addr.reg=88\n");
  wrap_mstconfig(node, R"(case $* in *0000:18*) exit 1 ;; esac
                          set -- $(echo "$*" | sed s,/dev/mst/mt4129_pciconf0,0000:18:00.0,))");
  const std::string before = node.snapshot();
  const Strings tune = kTune + Strings{"--devices", "/dev/mst/mt4129_pciconf0"};
  ASSERT_THAT(node.nictune(tune), Exits(0));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "100/300/100");
  ASSERT_THAT(node.nictune({"rollback"}), Exits(0));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "300/300/300");

  node.set_fault("18", "fault-write-corrupt", "-1");
  ASSERT_THAT(node.nictune(tune), Exits(5));
  node.clear_fault("18", "fault-write-corrupt");
  EXPECT_THAT(node.nictune({"recover"}), Exits(0, {"Recovered entry"}));
  EXPECT_EQ(node.snapshot(), before);
}

TEST_F(AsRoot, AJournalOnARamDiskAllowsOnlyLiveChanges) {
  std::filesystem::copy(nictune_program(), node.root() / "nictune");
  if (run({"chroot", node.root(), "/nictune", "--version"}).exit != 0)
    GTEST_SKIP() << "needs a static build and chroot";
  if (run({"unshare", "--mount", "true"}).exit != 0) GTEST_SKIP() << "needs a mount namespace";
  std::filesystem::create_directories(node.root() / "var/lib/nictune");
  const Strings on_a_ram_disk{"unshare",
                              "--mount",
                              "sh",
                              "-c",
                              R"(mount -t tmpfs -o mode=755 none "$0/var/lib/nictune" && chroot "$0" /nictune "$@")",
                              node.root()};
  EXPECT_THAT(run(on_a_ram_disk + kTune), Exits(3, {"is on a RAM disk"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "300/300/300");
  EXPECT_THAT(run(on_a_ram_disk + kTune + Strings{"--live-only"}), Exits(0));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "100/300/300");
}

TEST(Tools, GetACleanEnvironment) {
  const VirtualNode node({"--cards", "1"});
  wrap_mstconfig(node, R"(tr '\0' ' ' </proc/$$/environ >"$root/environment")");
  ASSERT_THAT(node.nictune(kTune, {.environment = {"LD_LIBRARY_PATH=/nowhere", "MFT_DEBUG=1"}}), Exits(0));
  EXPECT_EQ(node.read("environment"), "PATH=/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C");
}

TEST_F(AsRoot, RefusesAConfigurationToolOrRootThatOthersCanWrite) {
  node.write("etc/nictune/config.toml", "expect_nics = 2");
  for (const char* relative : {"etc/nictune/config.toml", "etc/nictune", "usr/bin/mstconfig", "usr"}) {
    expect_refused_while_others_can_write(node.root() / relative);
  }
  expect_refused_while_others_can_write(node.root());
  expect_refused_while_others_can_write(node.root().parent_path());
  expect_refused_while_others_can_write(node.root() / "var/lib/nictune");
  EXPECT_THAT(node.nictune(kTune), Exits(0));
}

TEST_F(AsRoot, FollowsALinkToAFileThatOthersCanWrite) {
  const Path target = node.write("srv/config.toml", "expect_nics = 2");
  std::filesystem::create_directories(node.root() / "etc/nictune");
  std::filesystem::create_symlink("../../srv/config.toml", node.root() / "etc/nictune/config.toml");
  expect_refused_while_others_can_write(target);
}

TEST_F(AsRoot, AcceptsAStickyParentButNotAStickyRoot) {
  ASSERT_EQ(chmod(node.root().parent_path().c_str(), 01777), 0);
  EXPECT_THAT(node.nictune(kTune), Exits(0));
  ASSERT_EQ(chmod(node.root().c_str(), 01777), 0);
  EXPECT_THAT(node.nictune({"rollback"}), Exits(3, {"refusing --root"}));
}

TEST_F(AsRoot, AnErrorShowsNothingOfAProfileThatTheCallerCannotRead) {
  const Surroundings sudo{.environment = {"SUDO_UID=65534", "SUDO_GID=65534", "SUDO_USER=nobody"}};
  const Path heir = node.write("heir.toml", fmt::format("extends = \"{}/secret.toml\"", node.root().string()));
  for (const char* text : {"hunter2 = 1", "[knobs]\nrp_gd = \"hunter2\"", "[knobs]\nhunter2 = 1",
                           "extends = \"hunter2\"", "extends = \"/hunter2.toml\"", "hunter2 = 1\nhunter2 = 2"}) {
    SCOPED_TRACE(text);
    const Path secret = node.write("secret.toml", text);
    EXPECT_THAT(node.nictune({"diff", secret}, sudo), Exits(2, {"hunter2"}));
    ASSERT_EQ(chmod(secret.c_str(), 0640), 0);
    for (const Strings& command : {Strings{"diff", secret}, {"--json", "apply", "--yes", heir}}) {
      const Ran ran = node.nictune(command, sudo);
      EXPECT_THAT(ran, Exits(2, {"withheld"}));
      EXPECT_THAT(ran.said(), Not(HasSubstr("hunter2")));
    }
  }
}

TEST_F(AsRoot, KeepsTheJournalAndTheLockFromOtherUsers) {
  ASSERT_THAT(node.nictune(kTune), Exits(0));
  for (const std::string& relative : {kJournalFile, std::string("run/nictune/lock")}) {
    EXPECT_THAT(run({"cat", node.root() / relative}, {.account = kNobody}), Exits(1, {"Permission denied"}));
  }
}

}  // namespace
}  // namespace nictune::testing
