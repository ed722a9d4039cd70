// Each format is installed into a scratch root, never into the machine's own system.
#include <unistd.h>

#include "tests/packaging/shipped.h"

namespace nictune::testing {
namespace {

constexpr const char* kBootLink = "etc/systemd/system/multi-user.target.wants/nictune.service";

class Packages : public ::testing::Test {
 protected:
  // The root holds no other package, so dependencies are not followed.
  Ran dpkg(const Strings& arguments) const {
    std::filesystem::create_directories(root_ / "var/lib/dpkg");
    return run(Strings{"dpkg", "--root", root_, "--log", scratch_.path() / "dpkg.log", "--force-not-root",
                       "--force-script-chrootless", "--force-depends", "--force-unsafe-io", "--path-include=*"} +
               arguments);
  }

  // rpm would run scriptlets in a chroot, which has no shell.
  Ran rpm(const Strings& arguments) const {
    std::filesystem::create_directories(root_);
    return run((geteuid() == 0 ? Strings() : Strings{"unshare", "--map-root-user"}) +
               Strings{"rpm", "--root", root_, "--nodeps", "--noscripts", "--noplugins"} + arguments);
  }

  // The calls to systemctl that one of the rpm's scriptlets makes where systemd runs.
  std::string scriptlet(const std::string& tag, const std::string& versions_left, bool is_enabled = true) const {
    const ScratchFolder folder;
    Surroundings systemd =
        with_scripted(folder, "systemctl", is_enabled ? "" : "case $* in *is-enabled*) exit 1; esac");
    systemd.environment.push_back("DPKG_ROOT=" + root_.string());
    std::filesystem::create_directories(root_ / "run/systemd/system");
    const Ran script = run({"rpm", "-qp", "--queryformat", "%{" + tag + "}", package_file("nictune", ".rpm")});
    EXPECT_THAT(run({"sh", folder.write("scriptlet", script.out), versions_left}, systemd), Exits(0));
    return read_trimmed(folder.path() / "calls").value_or("");
  }

  // Gives the root a journal, a profile and an edited configuration.
  void use_as_a_site_would() {
    expect_main_job(root_ / "usr/bin", scratch_.path() / "gpu01");
    std::filesystem::create_directories(root_ / "var/lib");
    std::filesystem::rename(scratch_.path() / "gpu01/var/lib/nictune", root_ / "var/lib/nictune");
    write_file(root_ / "etc/nictune/profiles/pods.toml", "extends = \"allreduce\"\n");
    EXPECT_THAT(read("etc/nictune/config.toml"), HasSubstr("#expect_nics"));
    write_file(root_ / "etc/nictune/config.toml", "expect_nics = 2\n");
  }

  void expect_site_files_kept() const {
    EXPECT_THAT(NodeView(root_).nictune({"history"}), Exits(0, {"allreduce", "rollback"}));
    EXPECT_EQ(read("etc/nictune/profiles/pods.toml"), "extends = \"allreduce\"");
  }

  std::string read(const std::string& relative) const { return NodeView(root_).read(relative); }
  bool is_enabled() const { return is_symlink(root_ / kBootLink); }

  // The same .deb as a later version, with another default configuration.
  Path newer_deb() const {
    const Path tree = scratch_.path() / "newer";
    EXPECT_THAT(run({"dpkg-deb", "--raw-extract", package_file("nictune", ".deb"), tree}), Exits(0));
    EXPECT_THAT(run({"sed", "-i", "s/^Version: .*/&+1/", tree / "DEBIAN/control"}), Exits(0));
    write_file(tree / "etc/nictune/config.toml", "# newer\n");
    EXPECT_THAT(run({"dpkg-deb", "-Znone", "--root-owner-group", "--build", tree}), Exits(0));
    return tree.string() + ".deb";
  }

  ScratchFolder scratch_;
  Path root_ = scratch_.path() / "system";
};

TEST_F(Packages, DebDoesTheJobAndKeepsTheSitesFiles) {
  ASSERT_THAT(dpkg({"--install", package_file("nictune", ".deb"), package_file("nictune-rig", ".deb")}), Exits(0));
  EXPECT_TRUE(is_enabled());
  EXPECT_TRUE(exists(root_ / "usr/share/zsh/vendor-completions/_nictune"));
  use_as_a_site_would();

  ASSERT_THAT(dpkg({"--force-confold", "--install", newer_deb()}), Exits(0, {NICTUNE_VERSION "+1"}));
  EXPECT_EQ(read("etc/nictune/config.toml"), "expect_nics = 2");
  EXPECT_TRUE(is_enabled());
  expect_site_files_kept();

  ASSERT_THAT(dpkg({"--remove", "nictune"}), Exits(0));
  EXPECT_FALSE(exists(root_ / "usr/bin/nictune"));
  EXPECT_EQ(read("etc/nictune/config.toml"), "expect_nics = 2");
  ASSERT_THAT(dpkg({"--purge", "nictune"}), Exits(0));
  EXPECT_FALSE(is_enabled());
  expect_site_files_kept();
}

TEST_F(Packages, DebUpgradeLeavesADisabledAgentDisabled) {
  ASSERT_THAT(dpkg({"--install", package_file("nictune", ".deb")}), Exits(0));
  ASSERT_TRUE(std::filesystem::remove(root_ / kBootLink));
  ASSERT_THAT(dpkg({"--install", package_file("nictune", ".deb")}), Exits(0));
  EXPECT_FALSE(is_enabled());
}

TEST_F(Packages, RpmDoesTheJobAndKeepsTheSitesFiles) {
  ASSERT_THAT(rpm({"--install", package_file("nictune", ".rpm"), package_file("nictune-rig", ".rpm")}), Exits(0));
  use_as_a_site_would();

  ASSERT_THAT(rpm({"--upgrade", "--replacepkgs", package_file("nictune", ".rpm")}), Exits(0));
  EXPECT_EQ(read("etc/nictune/config.toml"), "expect_nics = 2");
  expect_site_files_kept();

  ASSERT_THAT(rpm({"--erase", "nictune"}), Exits(0));
  EXPECT_FALSE(exists(root_ / "usr/bin/nictune"));
  EXPECT_EQ(read("etc/nictune/config.toml.rpmsave"), "expect_nics = 2");
  expect_site_files_kept();
}

TEST_F(Packages, RpmScriptletsStartRestartAndStopTheAgent) {
  using ::testing::AllOf;
  EXPECT_THAT(scriptlet("POSTIN", "1"), AllOf(HasSubstr(" enable nictune"), HasSubstr(" restart nictune")));
  EXPECT_THAT(scriptlet("POSTIN", "2", false), AllOf(Not(HasSubstr(" enable ")), HasSubstr("try-restart nictune")));
  EXPECT_EQ(scriptlet("PREUN", "1"), "");
  EXPECT_THAT(scriptlet("PREUN", "0"), HasSubstr("stop nictune"));

  const Path link = write_file(root_ / kBootLink, "");
  scriptlet("POSTUN", "1");
  EXPECT_TRUE(exists(link));
  scriptlet("POSTUN", "0");
  EXPECT_FALSE(exists(link));
}

TEST_F(Packages, TarballDoesTheJob) {
  const UnpackedTarballs prefix;
  expect_main_job(prefix.path() / "bin", scratch_.path() / "gpu01");
  for (const char* file :
       {"config.toml", "sudoers", "alerts.yml", "slurm-health-check", "ansible/roles/nictune/tasks"}) {
    EXPECT_TRUE(exists(prefix.path() / "share/nictune" / file)) << file;
  }
  EXPECT_THAT(run({"readelf", "--dynamic", prefix.path() / "bin/nictune"}), Exits(0, {"no dynamic section"}));
}

TEST_F(Packages, RigNeedsTheToolsThatItRuns) {
  const Strings tools{"mstflint", "ethtool", "iproute"};
  EXPECT_THAT(run({"dpkg-deb", "--field", package_file("nictune-rig", ".deb"), "Depends"}), Exits(0, tools));
  EXPECT_THAT(run({"rpm", "-qp", "--requires", package_file("nictune-rig", ".rpm")}), Exits(0, tools));
}

TEST_F(Packages, LintianFindsNoError) {
  EXPECT_THAT(run({"lintian", "--allow-root", "--fail-on", "error", package_file("nictune", ".deb"),
                   package_file("nictune-rig", ".deb")},
                  {{"TMPDIR=" + scratch_.path().string()}}),
              Exits(0));
}

}  // namespace
}  // namespace nictune::testing
