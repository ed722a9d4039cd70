#include <gmock/gmock.h>

#include "knobs/counters.h"
#include "knobs/mlxconfig_output.h"
#include "tests/unit/captures.h"

namespace nictune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class MlxconfigCaptures : public CaptureTest {
 protected:
  static MlxconfigOutput parsed(const std::string& name) {
    MlxconfigOutput output = parse_mlxconfig(capture("mlxconfig/" + name + ".txt"));
    EXPECT_THAT(output.garbled, ElementsAre()) << name;
    return output;
  }
};

Value next_boot_of(const MlxconfigOutput& output, const std::string& name) {
  return output.rows.at(name).values.at(Layer::next_boot);
}

std::vector<Value> three_columns(const MlxconfigOutput& output, const std::string& name) {
  const auto& values = output.rows.at(name).values;
  return {values.at(Layer::factory), values.at(Layer::current), values.at(Layer::next_boot)};
}

TEST_F(MlxconfigCaptures, PlainQueries) {
  const auto infiniband = parsed("cx5-single-ib-mode-q-mft4.30");
  EXPECT_EQ(next_boot_of(infiniband, "LINK_TYPE_P1"), 1);
  EXPECT_EQ(next_boot_of(infiniband, "MIN_TIME_BETWEEN_CNPS_P1"), 4);
  const auto dual = parsed("cx6dx-dual-q-legacy-dcqcn");
  EXPECT_EQ(next_boot_of(dual, "ROCE_CC_LEGACY_DCQCN"), 1);
  EXPECT_EQ(next_boot_of(dual, "RPG_BYTE_RESET_P2"), 32767);
  EXPECT_EQ(next_boot_of(dual, "RPG_GD_P1"), 11);
  EXPECT_EQ(next_boot_of(dual, "ROCE_CONTROL"), 2);
  const auto shortened = parsed("cx7-single-q-short");
  EXPECT_EQ(shortened.rows.size(), 6U);
  EXPECT_TRUE(shortened.rows.at("MODULE_SPLIT_M0").values.empty());
}

TEST_F(MlxconfigCaptures, ExtendedQueries) {
  const auto narrow = parsed("cx4lx-dual-e-q");
  EXPECT_THAT(three_columns(narrow, "RPG_TIME_RESET_P1"), ElementsAre(300, 300, 300));
  EXPECT_THAT(three_columns(narrow, "PCI_ATOMIC_MODE"), ElementsAre(0, 0, 0));
  EXPECT_THAT(three_columns(parsed("cx5-e-q-star"), "ADVANCED_PCI_SETTINGS"), ElementsAre(0, 1, 1));
}

TEST_F(MlxconfigCaptures, Sets) {
  for (const auto& [file, name, before, after, applied] :
       {std::tuple("cx6dx-set-enum", "ROCE_CONTROL", 2, 1, true),
        std::tuple("cx7-set-mft4.30", "NUM_OF_VFS", 16, 127, true),
        std::tuple("cx8-set-wide", "PCI_BUS00_SPEED", 5, 4, false)}) {
    const auto output = parsed(file);
    EXPECT_EQ(next_boot_of(output, name), before);
    EXPECT_EQ(output.rows.at(name).proposed, after);
    EXPECT_EQ(output.applied, applied);
  }
}

TEST_F(MlxconfigCaptures, Errors) {
  const auto failed = parsed("err-cx3-query-failed");
  EXPECT_EQ(failed.errors.size(), 1U);
  EXPECT_TRUE(failed.rows.empty());
  EXPECT_THAT(parsed("err-cx4lx-unsupported-param").errors, ElementsAre(HasSubstr("MPFS_UC_LOOPBACK_DISABLE_P1")));
}

TEST_F(MlxconfigCaptures, EveryCommandOfTheTranscriptsHasErrorsExactlyIfItFailed) {
  for (const char* version : {"4.21", "4.36"}) {
    const std::string transcript = capture(fmt::format("mlxconfig/rig-transcript-{}.txt", version));
    int commands = 0;
    for (std::size_t start = 0, end = 0; (end = transcript.find("[exit ", start)) != std::string::npos;
         start = end + 1, ++commands) {
      const std::string text = transcript.substr(start, end - start);
      const MlxconfigOutput output = parse_mlxconfig(text);
      const bool succeeded = transcript.at(end + 6) == '0';
      EXPECT_EQ(output.errors.empty(), succeeded) << text;
      EXPECT_TRUE(!succeeded || (output.garbled.empty() && next_boot_of(output, "RPG_TIME_RESET_P1") > 0)) << text;
    }
    EXPECT_GT(commands, 10);
  }
}

TEST_F(MlxconfigCaptures, EthtoolStatistics) {
  const auto errors = parse_ethtool_statistics(capture("counters/ethtool-S-crc-errors.txt"));
  EXPECT_EQ(errors.at("rx_crc_errors_phy"), 386U);
  EXPECT_EQ(errors.at("rx_symbol_err_phy"), 386U);
  EXPECT_EQ(parse_ethtool_statistics(capture("counters/ethtool-S-global-pause.txt")).at("tx_global_pause_duration"),
            555665182U);
  EXPECT_EQ(parse_ethtool_statistics(capture("counters/ethtool-S-pfc-prio3.txt")).at("rx_prio3_pause"), 696U);
}

TEST(Mlxconfig, ARowThatDoesNotParseOrContradictsItselfHasNoValue) {
  const MlxconfigOutput output = parse_mlxconfig(
      "Configurations: Default Current Next Boot\r\nRO A_P1 1 2 3\r\n B_P1 1 2\r\n C_P1 1 1 1\r\n C_P1 1 1 2\r\n* D_P1 "
      "N/A True(1)False(0)\r\n");
  EXPECT_TRUE(output.rows.at("A_P1").read_only);
  EXPECT_THAT(three_columns(output, "A_P1"), ElementsAre(1, 2, 3));
  EXPECT_EQ(output.rows.at("D_P1").values, (std::map<Layer, Value>{{Layer::current, 1}, {Layer::next_boot, 0}}));
  EXPECT_EQ(output.rows.size(), 2U);
  EXPECT_EQ(output.garbled.size(), 2U);
}

}  // namespace
}  // namespace nictune
