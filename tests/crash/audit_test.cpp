// Who did what, as the journal records it.
#include <sys/socket.h>
#include <sys/un.h>

#include "tests/crash/stage.h"

namespace nictune::testing {
namespace {

Json blame_line(const Json& answer, const std::string& port, const std::string& layer) {
  for (const Json& line : answer.at("blame")) {
    if (line.at("port") == port && line.at("layer") == layer) return line;
  }
  throw std::runtime_error("blame has no such line: " + answer.dump());
}

std::string first_port(const NodeView& node) { return node.entries().back().at("ports").at(0).at("name"); }

Descriptor listen_at(const Path& path) {
  Descriptor listener(socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  path.string().copy(address.sun_path, sizeof address.sun_path - 1);
  if (bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw std::system_error(errno, std::generic_category(), path);
  }
  return listener;
}

Strings datagrams_in(const Descriptor& listener) {
  Strings lines;
  std::array<char, 8192> block{};
  for (ssize_t size = 0; (size = recv(listener.get(), block.data(), block.size(), 0)) > 0;) {
    lines.emplace_back(block.data(), static_cast<std::size_t>(size));
  }
  return lines;
}

}  // namespace

TEST(Audit, AnEntrySaysWhoWhenWhereWhyAndWithWhat) {
  const VirtualNode node(kTwoCards);
  node.rig("upgrade", {"28.41.1000"});
  const Time start = Time::now();
  // As under sudo, only the shell above nictune knows the connection.
  const Strings shell{"sh", "-c", "env -u SSH_CONNECTION \"$@\"; exit", "sh"};
  ASSERT_THAT(run(shell + node.command(kTune + Strings{"-m", "OPS 7"}),
                  {.environment = {"SUDO_USER=alice", "SSH_CONNECTION=192.0.2.7 50000 192.0.2.1 22", "TZ=JST-9"}}),
              Exits(0));
  const Json entry = node.entries().at(0);
  EXPECT_THAT(entry.value("time", ""), ::testing::AllOf(::testing::Ge(start.iso()), ::testing::Le(Time::now().iso())));
  EXPECT_EQ(entry.at("details").at("profile").at("name"), "allreduce");
  EXPECT_THAT(entry.at("details").at("profile").dump(), HasSubstr("rp_time_reset"));
  EXPECT_THAT(entry.at("details").value("profile_sha256", ""), ::testing::MatchesRegex("[0-9a-f]{64}"));
  EXPECT_THAT(node.nictune({"history", "1"}),
              Exits(0, {"on gpu01", "(claimed: alice), by SSH from 192.0.2.7", "--override 'a test' -m 'OPS 7'",
                        "Why OPS 7", "Override a test", "mstflint", "firmware 28.41.1000", entry.at("hash")}));
}

TEST(Audit, TheKernelsLoginUidComesBeforeAnyClaim) {
  const Strings logged_in{"sh", "-c", "echo 1 >/proc/self/loginuid && exec \"$@\"", "sh"};
  if (run(logged_in + Strings{"true"}).exit != 0) GTEST_SKIP() << "cannot set a login uid";
  const VirtualNode node(kTwoCards);
  ASSERT_THAT(run(logged_in + node.command(kTune), {.environment = {"SUDO_USER=alice", "USER=bob"}}), Exits(0));
  const Json entry = node.entries().at(0);
  EXPECT_EQ(entry.at("who"), run({"id", "-nu", "1"}).out + " (claimed: alice)");
  EXPECT_EQ(entry.at("actor").at("has_login_uid"), true);
}

TEST(Audit, RefusalsAndOverridesAreEntriesAndDryRunsAreNot) {
  const VirtualNode node(kTwoCards);
  node.diagnose({"bad-cable"});
  ASSERT_THAT(node.nictune({"apply", "allreduce", "--dry-run"}), Exits(3));
  ASSERT_THAT(node.nictune({"apply", "allreduce", "--yes", "-m", "OPS-8"}), Exits(3));
  ASSERT_THAT(node.nictune(kTune), Exits(0));
  EXPECT_THAT(story_of(node), ElementsAre("diagnosis recorded", "refusal recorded", "apply applied"));
  EXPECT_THAT(node.nictune({"history", "2"}), Exits(0, {"OPS-8", "not-dcqcn", "Planned rp_time_reset 300 -> 100"}));
  EXPECT_THAT(node.nictune({"history", "3"}), Exits(0, {"Override a test", "not-dcqcn"}));
  EXPECT_THAT(node.nictune({"history"}), Exits(0, {"(override: a test)"}));
}

TEST(Blame, NamesTheLastWriterOfEachPortAndNeverForAnothersChange) {
  const VirtualNode node(kTwoCards);
  ASSERT_THAT(node.nictune(kTune + Strings{"-m", "OPS-1"}, {.environment = {"SUDO_USER=alice"}}), Exits(0));
  const std::string port = first_port(node);
  node.set_fault("18", "fault-write-error");
  ASSERT_THAT(node.nictune({"apply", "long-haul", "--yes", "--override", "x"}, {.environment = {"SUDO_USER=bob"}}),
              Exits(4));
  EXPECT_THAT(node.nictune({"blame"}), Exits(0, {"rp_time_reset = 100", "alice", "entry 1: apply allreduce (OPS-1)"}));

  node.set_live("18", "rp_time_reset", "77");
  node.set_flash("18", "RPG_TIME_RESET_P1=88");
  const std::size_t launches = node.launches();
  const Json quick = node.json({"blame", "rp_time_reset"});
  EXPECT_EQ(node.launches(), launches);
  EXPECT_EQ(blame_line(quick, port, "live").at("who"), "external");
  EXPECT_EQ(blame_line(quick, port, "live").at("value"), 77);
  EXPECT_EQ(blame_line(quick, port, "next_boot").at("value"), 100);

  const Json refreshed = node.json({"blame", "rp_time_reset", "--refresh"});
  for (const Json& line : refreshed.at("blame")) {
    EXPECT_THAT(line.value("who", ""), HasSubstr(line.at("port") == port ? "external" : "alice")) << line;
  }
  EXPECT_EQ(blame_line(refreshed, port, "next_boot").at("value"), 88);
  ASSERT_THAT(node.nictune({"status"}), Exits(0));
  EXPECT_THAT(story_of(node), ElementsAre("apply applied", "apply failed", "external recorded", "external recorded"));
}

TEST(Blame, AFirmwareOrCardChangeExplainsAnExternalChange) {
  const VirtualNode node(kTwoCards);
  ASSERT_THAT(node.nictune(kTune), Exits(0));
  node.rig("upgrade", {"28.43.1014", "--only", "18"});
  node.set_flash("18", "RPG_TIME_RESET_P1=300");
  node.rig("replace", {"40"});
  // The events are noticed before the flash is read, and must still explain it.
  ASSERT_THAT(node.nictune({"blame"}), Exits(0));
  const Json lines = node.json({"blame", "rp_time_reset", "--refresh"}).at("blame");
  const auto of_flash =
      filtered(lines.get<std::vector<Json>>(), [](const Json& line) { return line.at("layer") == "next_boot"; });
  ASSERT_EQ(of_flash.size(), 2);
  for (const Json& line : of_flash) {
    EXPECT_EQ(line.at("who"), "external");
    EXPECT_THAT(line.value("why", ""), ::testing::AllOf(HasSubstr("-> 28.43.1014"), HasSubstr("card replaced")));
  }
}

TEST(Blame, AValueThatARebootResetIsNobodysDoing) {
  const VirtualNode node(kTwoCards);
  ASSERT_THAT(node.nictune(kTune + Strings{"--live-only"}), Exits(0));
  node.rig("reboot");
  const Json line = blame_line(node.json({"blame", "--refresh"}), first_port(node), "live");
  EXPECT_EQ(line.at("who"), "reboot");
  EXPECT_EQ(line.at("value"), 300);
}

TEST(Syslog, GetsEachRecordOnOneLineWithItsHash) {
  const VirtualNode node(kTwoCards);
  const Path devices = node.write("dev/null", "").parent_path();
  node.write("dev/urandom", "");
  node.write("dev/shm/.keep", "");
  const Descriptor listener = listen_at(devices / "log");
  const Strings with_own_dev{
      "unshare",
      "-m",
      "sh",
      "-ec",
      R"(for name in null urandom shm; do mount --bind /dev/$name "$0/$name"; done; mount --rbind "$0" /dev; exec "$@")",
      devices};
  if (run(with_own_dev + Strings{"true"}).exit != 0) GTEST_SKIP() << "needs a mount namespace";
  ASSERT_THAT(run(with_own_dev + node.command(kTune + Strings{"-m", "x\" {} %n\nentry=9 \x1b[2J"})), Exits(0));
  const Strings lines = datagrams_in(listener);
  ASSERT_EQ(lines.size(), 2);
  EXPECT_THAT(lines[0], HasSubstr("entry=1 kind=apply status=started hash=" +
                                  sql_on(node, "SELECT hash FROM records WHERE number = 2")));
  EXPECT_THAT(lines[0], HasSubstr("rp_time_reset 300 -> 100"));
  EXPECT_THAT(lines[1], HasSubstr("status=applied hash=" + node.json({"history", "--verify"}).value("last_hash", "?")));
  for (const std::string& line : lines) {
    EXPECT_THAT(line, HasSubstr("nictune-rehearsal["));
    EXPECT_THAT(line, HasSubstr(R"(reason="x\" {} %n\\nentry=9 \\x1b[2J")"));
  }
}

}  // namespace nictune::testing
