#include "tests/crash/stage.h"

namespace nictune::testing {
namespace {

std::vector<int> ids_listed(const NodeView& node, const Strings& filters) {
  const Json answer = node.json(Strings{"history"} + filters);
  return mapped(answer.at("entries"), [](const Json& entry) { return entry.at("id").get<int>(); });
}

// Read by SQLite's CSV importer, which shares nothing with nictune's writer.
Json rows_of_csv(const NodeView& node, const Strings& filters) {
  const Path file = node.write("export.csv", node.nictune(Strings{"history", "--csv"} + filters).out);
  return run({"sqlite3", "-json", ":memory:", ".import --csv " + file.string() + " t", "SELECT * FROM t"}).json();
}

}  // namespace

TEST(History, FiltersByKnobDeviceUserAndTime) {
  const VirtualNode node(kTwoCards);
  const auto set = [&](const std::string& user, const Strings& arguments) {
    return node.nictune(Strings{"apply", "--yes", "--override", "x", "--live-only", "--set"} + arguments,
                        {.environment = {"SUDO_USER=" + user}});
  };
  ASSERT_THAT(set("alice", {"rp_time_reset=100"}), Exits(0));
  ASSERT_THAT(set("bob", {"rp_ai_rate=40", "--devices", "0000:18:00.0"}), Exits(0));
  ASSERT_THAT(set("alice", {"rp_ai_rate=30", "--devices", "0000:40:00.0"}), Exits(0));
  node.set_live("18", "rp_gd", "10");
  ASSERT_THAT(node.nictune({"blame"}, {.environment = {"SUDO_USER=bob"}}), Exits(0));

  EXPECT_THAT(ids_listed(node, {}), ElementsAre(4, 3, 2, 1));
  EXPECT_THAT(ids_listed(node, {"--knob", "RPG_AI_RATE"}), ElementsAre(3, 2));
  EXPECT_THAT(ids_listed(node, {"--devices", "0000:40:00.0"}), ElementsAre(3, 1));
  EXPECT_THAT(ids_listed(node, {"--devices", "mlx5_0", "--knob", "rp_ai_rate"}), ElementsAre(2));
  EXPECT_THAT(ids_listed(node, {"--user", "bob"}), ElementsAre(2));
  EXPECT_THAT(ids_listed(node, {"--user", "external"}), ElementsAre(4));
  EXPECT_THAT(ids_listed(node, {"--user", "alice", "--knob", "rp_time_reset"}), ElementsAre(1));
  EXPECT_THAT(ids_listed(node, {"--user", "' OR 1 --"}), IsEmpty());
  EXPECT_THAT(ids_listed(node, {"--since", "1h", "--limit", "2", "--before", "4"}), ElementsAre(3, 2));
  EXPECT_THAT(ids_listed(node, {"--since", "2999-01-01"}), IsEmpty());
  EXPECT_THAT(ids_listed(node, {"--until", "1h"}), IsEmpty());
  EXPECT_THAT(ids_listed(node, {"--until", Time::now().iso().substr(0, 10)}), ElementsAre(4, 3, 2, 1));
  EXPECT_THAT(node.nictune({"history", "--limit", "1"}), Exits(0, {"--before 4"}));
  EXPECT_THAT(node.nictune({"history", "--since", "yesterday"}), Exits(2, {"--since needs a time"}));
  EXPECT_THAT(node.nictune({"history", "9"}), Exits(2, {"no entry 9"}));

  const Json rows = rows_of_csv(node, {"--user", "external"});
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(fmt::format("{} {} {} {} {}", rows[0].value("who", ""), rows[0].value("device", ""),
                        rows[0].value("setting", ""), rows[0].value("before", ""), rows[0].value("after", "")),
            "external mlx5_0 rp_gd 11 10");
}

TEST(History, UsersTextStaysTextInATerminalASpreadsheetAndJson) {
  const VirtualNode node(kTwoCards);
  const std::string reason =
      "=SUM(1),\"two\"\r\n\x1b[2J\xc2\x9b"
      "1m";
  ASSERT_THAT(node.nictune({"apply", "allreduce", "--yes", "--override", reason, "-m", reason},
                           {.environment = {"SUDO_USER=\x1b]0;x\a\xff", "SSH_CONNECTION=@cmd\x1b"}}),
              Exits(0));
  for (const Strings& command : {Strings{"history"}, {"history", "1"}, {"blame"}}) {
    const Ran ran = node.nictune(command);
    EXPECT_THAT(ran, Exits(0, {"=SUM(1)"}));
    EXPECT_EQ(ran.out.find_first_of("\x1b\r\a\x9b"), std::string::npos) << ran;
  }
  EXPECT_EQ(node.entries().at(0).at("reason"), reason);
  const Json rows = rows_of_csv(node, {});
  ASSERT_EQ(rows.size(), node.entries().at(0).at("changes").size());
  EXPECT_EQ(rows[0].at("reason"), R"('=SUM(1),"two"\x0d\n\x1b[2J\u009b1m)");
  EXPECT_EQ(rows[0].at("ssh_origin"), R"('@cmd\x1b)");
  EXPECT_THAT(node.nictune({"history", "--verify"}), Exits(0));
}

}  // namespace nictune::testing
