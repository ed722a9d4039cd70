#include "tests/support/expectations.h"

namespace nictune::testing {

TEST(Status, FoldsIdenticalPortsAndSetsTheOddOneApart) {
  const VirtualNode node({"--storage"});
  EXPECT_THAT(node.nictune({"status"}),
              Exits(0, {"A: mlx5_[0,3-6,9-11]", "Left out: mlx5_[1-2,7-8]", "rp_time_reset 300 300 rp_byte_reset"}));
  node.set_flash("40", "RPG_TIME_RESET_P1=100");
  EXPECT_THAT(node.nictune({"status"}), Exits(0, {"B: mlx5_3", "rp_time_reset 300 300 300/300/100*",
                                                  "Reboot pending: the next boot changes what runs on mlx5_3"}));
  EXPECT_EQ(node.json({"status"})["ports"][1]["knobs"]["rp_time_reset"],
            (Json{{"live", 300}, {"current", 300}, {"next_boot", 100}, {"default", 300}}));
}

TEST(Status, KeepsTo80ColumnsWhenEveryPortDiffers) {
  const VirtualNode node;
  for (const std::string& bus : kBuses) {
    node.set_live(bus, "rp_byte_reset", std::to_string(30000 + std::stoi(bus, nullptr, 16)));
  }
  const Ran ran = node.nictune({"status"});
  EXPECT_THAT(ran, Exits(0, {"H: mlx5_", "30220/32767/32767*"}));
  for (const std::string_view line : split(ran.out, "\n")) EXPECT_LE(width_of(line), 80U) << line;
}

TEST(Status, ShowsLiveValuesWithNoFlashTool) {
  const VirtualNode node({"--cards", "2"});
  std::filesystem::remove(node.root() / "usr/bin/mstconfig");
  EXPECT_THAT(node.nictune({"status"}), Exits(1, {"300/?/?", "apt install mstflint"}));
  EXPECT_THAT(node.nictune({"diff", "allreduce"}), Exits(1, {"is installed"}));
  EXPECT_THAT(node.force_apply({"allreduce"}), Exits(3, {"neither mlxconfig"}));
}

TEST(Status, NamesKernelLockdown) {
  const VirtualNode node({"--cards", "1", "--lockdown"});
  EXPECT_THAT(node.nictune({"status"}), Exits(1, {"kernel lockdown", "modprobe mstflint_access"}));
  EXPECT_THAT(node.force_apply({"allreduce"}), Exits(3, {"kernel lockdown"}));
}

TEST(Status, NamesAReadOnlyCardAndShowsTheOthers) {
  const VirtualNode node({"--cards", "2"});
  node.set_fault("40", "fault-read-only");
  EXPECT_THAT(node.nictune({"status"}), Exits(1, {"read-only", "mstprivhost", "rp_time_reset 300 300 300/?/?"}));
  EXPECT_THAT(node.force_apply({"allreduce"}), Exits(3, {"read-only"}));
  EXPECT_EQ(node.flash_writes(), 0U);
}

TEST(Status, NamesAStuckSemaphoreAndNeverCallsTheCardMatching) {
  const VirtualNode node({"--cards", "2"});
  node.write("firmware/0000:40:00/semaphore", {"\x01\0\0\0", 4});
  EXPECT_THAT(node.nictune({"diff", "firmware-default"}),
              Exits(1, {"is not known to match", "semaphore is held", "only a reboot"}));
}

TEST(Status, AKnobThatFirmwareLacksCostsOnlyThatKnob) {
  const VirtualNode node({"--cards", "2", "--without", "RPG_MAX_RATE"});
  EXPECT_THAT(node.nictune({"status"}), Exits(0, {"rp_max_rate ? 0/?/?", "has no RPG_MAX_RATE"}));
  EXPECT_THAT(node.force_apply({"--set", "rp_max_rate=1000"}), Exits(3, {"has no RPG_MAX_RATE", "leave the knob out"}));
  EXPECT_THAT(node.force_apply({"allreduce"}), Exits(0));
  EXPECT_THAT(node.force_apply({"firmware-default"}), Exits(0));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "300/300/300");
}

TEST(Status, ReadsAnotherVersionsLayoutAndNeverSkipsARowInSilence) {
  const VirtualNode node({"--cards", "1"});
  const Path tool = node.write("usr/bin/mlxconfig",
                               "#!/bin/sh\necho 'Configurations:  Next Boot'\necho 'RO RPG_TIME_RESET_P1 50'\necho ' "
                               "RPG_AI_RATE_P1 fifty or so'\n");
  permissions(tool, std::filesystem::perms::owner_all);
  node.set_live("18", "rp_time_reset", "50");
  node.set_live("18", "rp_ai_rate", "50");
  EXPECT_THAT(node.nictune({"diff", "allreduce-fast"}), Exits(1, {"is not known to match", "fifty or so"}));
}

TEST(Selection, TakesAnyOfAPortsNames) {
  const VirtualNode node({"--storage"});
  const Json ports =
      node.json({"diff", "allreduce", "--devices", "mlx5_[3-4],0000:18:00.0,dc:00.0,enp94s0f0np0"})["ports"];
  EXPECT_EQ(ports, Json({"mlx5_0", "mlx5_3", "mlx5_4", "mlx5_5", "mlx5_11"}));
  EXPECT_THAT(node.nictune({"status", "--devices", "mlx5_99"}),
              Exits(2, {"no physical ConnectX port is named mlx5_99"}));
}

TEST(Selection, AsksOnATie) {
  const VirtualNode node({"--storage", "--cards", "4"});
  EXPECT_THAT(node.force_apply({"allreduce"}), Exits(2, {"cannot tell which NICs"}));
  node.write("etc/nictune/config.toml", "devices = [\"mlx5_0\"]\n");
  EXPECT_EQ(node.json({"diff", "allreduce"})["ports"], Json({"mlx5_0"}));
}

TEST(Selection, ANicThatVanishesFailsDiffAndStopsApplyUntilTheRestAreNamed) {
  const VirtualNode node({"--cards", "3"});
  ASSERT_THAT(node.force_apply({"allreduce"}), Exits(0));
  node.rig("remove", {"4f"});
  EXPECT_THAT(node.nictune({"diff"}), Exits(1, {"found 2 ports", "the last apply found 3"}));
  EXPECT_THAT(node.force_apply({"allreduce-fast"}), Exits(3, {"the last apply found 3"}));
  EXPECT_THAT(node.force_apply({"allreduce-fast", "--devices", "18:00.0,40:00.0"}), Exits(0));
  EXPECT_THAT(node.nictune({"diff"}), Exits(0));
  node.write("etc/nictune/config.toml", "expect_nics = 8\n");
  EXPECT_THAT(node.nictune({"diff"}), Exits(1, {"expect_nics is 8"}));
}

TEST(Diff, ComparesLiveAndNextBootWithOneLaunchForEachCard) {
  const VirtualNode node({"--cards", "3"});
  EXPECT_THAT(node.nictune({"diff", "allreduce"}), Exits(1, {"rp_time_reset 300 (next boot, live) 100 all"}));
  EXPECT_EQ(node.launches(), 3U);
  EXPECT_THAT(node.read("rig/calls.log"), Not(HasSubstr("RPG_AI_RATE")));
  ASSERT_THAT(node.force_apply({"allreduce"}), Exits(0));
  EXPECT_THAT(node.nictune({"diff"}), Exits(0, {"matches the desired state"}));
  node.set_live("40", "rp_time_reset", "7");
  EXPECT_EQ(
      node.json({"diff"})["differences"],
      Json::parse(R"([{"port": "mlx5_3", "layer": "live", "setting": "rp_time_reset", "found": 7, "wanted": 100}])"));
}

TEST(Diff, WithNoProfileNeedsADesiredState) {
  const VirtualNode node({"--cards", "1"});
  EXPECT_THAT(node.nictune({"diff"}), Exits(2, {"no desired state yet"}));
  node.write("etc/nictune/config.toml", "profile = \"allreduce\"\n");
  EXPECT_THAT(node.nictune({"diff"}), Exits(1, {"rp_time_reset 300"}));
  EXPECT_THAT(node.nictune({"apply", "--yes"}), Exits(0, {"restores the desired state"}));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "100/300/100");
}

}  // namespace nictune::testing
