// No systemd runs here: these tests read the unit, and run its commands by hand.
#include "tests/packaging/shipped.h"

namespace nictune::testing {
namespace {

// The values of every KEY= line in the unit.
Strings unit_values(const std::string& key) {
  Strings values;
  const std::string unit = read_trimmed(packaging_file("systemd/nictune.service")).value();
  for (const std::string_view line : split(unit, "\n")) {
    if (line.starts_with(key + "=")) values.emplace_back(line.substr(key.size() + 1));
  }
  return values;
}

TEST(SystemdUnit, SystemdAcceptsItWithoutRemark) {
  const ScratchFolder root;
  std::filesystem::create_directories(root.path() / "usr");
  ASSERT_THAT(run({"tar", "-C", root.path() / "usr", "-xf", package_file("nictune", ".tar.gz")}), Exits(0));
  std::filesystem::copy_file("/bin/mkdir", root.path() / "usr/bin/mkdir");
  root.write("usr/lib/systemd/system/sysinit.target", "[Unit]\nDefaultDependencies=no\n");
  const Ran verified = run({"systemd-analyze", "verify", "--man=no", "--root", root.path(), "nictune.service"});
  EXPECT_THAT(verified, Exits(0));
  EXPECT_EQ(verified.said(), "");
}

TEST(SystemdUnit, IsHardened) {
  EXPECT_THAT(run({"systemd-analyze", "security", "--offline=yes", "--threshold=40",
                   packaging_file("systemd/nictune.service")}),
              Exits(0));
}

TEST(SystemdUnit, NeverSignalsAToolNorShutsItOut) {
  EXPECT_EQ(unit_values("KillMode"), Strings{"process"});
  EXPECT_EQ(unit_values("RuntimeDirectoryPreserve"), Strings{"yes"});
  for (const char* key : {"PrivateTmp", "PrivateDevices", "PrivateNetwork", "ProtectKernelTunables", "ProtectClock"}) {
    EXPECT_EQ(unit_values(key), Strings()) << key;
  }
}

TEST(SystemdUnit, ItsFirstPassRestoresWhatABootLosesAndWritesMetricsWhereItMay) {
  const VirtualNode node({"--cards", "2", "--qos", "factory"});
  ASSERT_THAT(node.force_apply({"lossless"}), Exits(0));
  node.rig("reboot");
  ASSERT_THAT(node.nictune({"diff"}), Exits(1));

  const std::string first_pass = unit_values("ExecStartPre").back();
  ASSERT_TRUE(first_pass.starts_with("-nictune "));
  const auto words = split(first_pass);
  EXPECT_THAT(node.nictune({words.begin() + 1, words.end()}, {{"INVOCATION_ID=1"}}), Exits(0));
  EXPECT_THAT(node.nictune({"diff"}), Exits(0));

  const std::string metrics = "/var/lib/prometheus/node-exporter";
  EXPECT_THAT(node.read(metrics.substr(1) + "/nictune.prom"), HasSubstr("nictune_drift"));
  EXPECT_THAT(unit_values("ReadWritePaths").at(0), HasSubstr(metrics));
}

}  // namespace
}  // namespace nictune::testing
