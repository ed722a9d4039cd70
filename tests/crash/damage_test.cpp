// Journals that cannot be written, are damaged, have been tampered with, or come from another version.
#include "tests/crash/stage.h"

namespace nictune::testing {
namespace {

std::string journal_digest(const NodeView& node) { return run({"sha256sum", node.root() / kJournalFile}).out; }

void expect_apply_refused_and_journal_kept(const NodeView& node, const std::string& cause) {
  const std::string digest = journal_digest(node);
  const std::string state = node.snapshot();
  EXPECT_THAT(node.force_apply({"long-haul"}), Exits(3, {cause}));
  EXPECT_EQ(node.snapshot(), state);
  EXPECT_EQ(journal_digest(node), digest);
}

const std::string kWithoutGuards =
    "DROP TRIGGER records_stay; DROP TRIGGER records_hold; DROP TRIGGER changes_stay; DROP TRIGGER changes_hold;";

}  // namespace

TEST(FullDisk, StopsAnApplyBeforeItsFirstWrite) {
  const VirtualNode node(kTwoCards);
  const std::string before = node.snapshot();
  const Strings on_a_full_disk = Strings{"nictune-rig", "strike", "--fail-writes", "journal.db", "--"};
  EXPECT_THAT(run(on_a_full_disk + node.command(kTune)).said(), HasSubstr("disk is full"));
  ASSERT_THAT(node.nictune({"status"}), Exits(0));
  const Ran with_a_journal = run(on_a_full_disk + node.command(kTune));
  EXPECT_EQ(with_a_journal.exit, 3);
  EXPECT_THAT(with_a_journal.said(), HasSubstr("disk is full"));
  EXPECT_EQ(node.flash_writes(), 0);
  EXPECT_EQ(node.snapshot(), before);
  EXPECT_THAT(node.nictune(kTune), Exits(0));
}

TEST(DamagedJournal, StopsAnApplyAndIsKept) {
  const VirtualNode node(kTwoCards);
  ASSERT_THAT(node.nictune(kTune), Exits(0));
  const Path file = node.root() / kJournalFile;
  const Path sound = node.root() / "sound.db";
  std::filesystem::copy(file, sound);
  for (const std::string damage :
       {"truncate -s 0 $0", "truncate -s 10000 $0", "echo not a database >$0",
        "dd if=/dev/zero of=$0 bs=4096 seek=2 count=1 conv=notrunc", "sed -i s/allreduce/allredude/ $0"}) {
    SCOPED_TRACE(damage);
    std::filesystem::copy(sound, file, std::filesystem::copy_options::overwrite_existing);
    ASSERT_THAT(run({"sh", "-c", damage, file}), Exits(0));
    expect_apply_refused_and_journal_kept(node, "is damaged");
    EXPECT_THAT(node.nictune({"history", "--verify"}), Exits(1, {"altered or damaged"}));
  }
  EXPECT_THAT(node.nictune({"status"}).said(), HasSubstr("rp_time_reset"));
}

TEST(DamagedJournal, StillListsAsOneJsonDocument) {
  const VirtualNode node(kTwoCards);
  ASSERT_THAT(node.nictune(kTune), Exits(0));
  sql_on(node, kWithoutGuards + "UPDATE records SET body = '{' WHERE number = 1");
  const Ran listing = node.nictune({"history", "--json"});
  EXPECT_EQ(listing.exit, 3);
  EXPECT_EQ(listing.json().at("exit"), 3);
  EXPECT_THAT(listing.json().at("error").get<std::string>(), HasSubstr("is damaged"));
}

TEST(NewerJournal, IsRefusedAndUntouched) {
  const VirtualNode node(kTwoCards);
  ASSERT_THAT(node.nictune(kTune), Exits(0));
  sql_on(node, "PRAGMA user_version = 999");
  const std::string digest = journal_digest(node);
  expect_apply_refused_and_journal_kept(node, "newer nictune");
  for (const Strings& command : {Strings{"history"}, {"history", "--verify"}, {"blame"}, {"rollback"}, {"recover"}}) {
    EXPECT_THAT(node.nictune(command), Exits(3, {"newer nictune"})) << command.front();
  }
  EXPECT_EQ(journal_digest(node), digest);
  EXPECT_THAT(list_folder(node.root() / "var/lib/nictune"), ElementsAre("journal.db"));
}

TEST(Verify, FindsEveryKindOfTampering) {
  const VirtualNode node(kTwoCards);
  EXPECT_THAT(node.nictune({"history", "--verify"}), Exits(0, {"nothing to verify"}));
  ASSERT_THAT(node.nictune(kTune + Strings{"-m", "OPS-1"}), Exits(0));
  ASSERT_THAT(node.nictune({"rollback"}), Exits(0));
  EXPECT_THAT(node.nictune({"history", "--verify"}), Exits(0, {"is intact", "Root could rewrite"}));
  EXPECT_THROW(sql_on(node, "DELETE FROM records"), std::runtime_error);
  EXPECT_THROW(sql_on(node, "UPDATE changes SET after = 1"), std::runtime_error);
  sql_on(node, kWithoutGuards);
  const Path sound = node.root() / "sound.db";
  std::filesystem::copy(node.root() / kJournalFile, sound);
  for (const std::string tampering : {
           "UPDATE records SET body = replace(body, 'OPS-1', 'OPS-2')",
           "UPDATE records SET entry = 2 WHERE number = 2",
           "DELETE FROM records WHERE number = 1",
           "DELETE FROM records WHERE number = 2",
           "DELETE FROM records WHERE number = (SELECT max(number) FROM records)",
           "UPDATE changes SET after = 99 WHERE entry = 1 AND position = 0",
           "DELETE FROM changes WHERE entry = 2 AND position = 0",
           "INSERT INTO changes SELECT 9, position, port, device, layer, setting, 1, 2 FROM changes WHERE entry = 1",
           "UPDATE entries SET login = 'mallory' WHERE id = 1",
           "UPDATE entries SET status = 'failed' WHERE id = 2",
           "DELETE FROM entries WHERE id = 1",
           R"(INSERT INTO entries SELECT 9, time, kind, login, claimed, run, status FROM entries WHERE id = 1;
              INSERT INTO records SELECT -1, 9, body, hash FROM records WHERE number = 1)",
       }) {
    std::filesystem::copy(sound, node.root() / kJournalFile, std::filesystem::copy_options::overwrite_existing);
    sql_on(node, tampering);
    EXPECT_THAT(node.nictune({"history", "--verify"}), Exits(1, {"entry ", "altered or damaged"})) << tampering;
  }
}

// As docs/journal.md describes it, with no code of nictune's.
TEST(Verify, TheChainCanBeCheckedWithSha256sum) {
  const VirtualNode node(kTwoCards);
  ASSERT_THAT(node.nictune(kTune), Exits(0));
  std::string hash;
  const std::string records = sql_on(node, "SELECT entry, body FROM records ORDER BY number");
  for (const std::string_view record : split(records, "\n")) {
    const std::size_t bar = record.find('|');
    const std::string text = fmt::format("{}\n{}\n{}", hash, record.substr(0, bar), record.substr(bar + 1));
    hash = run({"sha256sum"}, {.input = text}).out.substr(0, 64);
  }
  EXPECT_EQ(node.json({"history", "--verify"}).at("last_hash"), hash);
}

TEST(FrozenJournal, OfVersionOneOpensWholeAndVerifies) {
  const VirtualNode node({"--cards", "1", "--id", "7"});
  node.write(kJournalFile, "");
  sql_on(node, read_trimmed(source_file("tests/data/journal-v1.sql")).value());
  EXPECT_THAT(node.nictune({"history", "--verify"}), Exits(0, {"is intact"}));
  // Fields may be added, but none that was stored may read back differently.
  const Json frozen = Json::parse(read_trimmed(source_file("tests/data/journal-v1.json")).value());
  const Json read = node.entries();
  EXPECT_EQ(read.size(), frozen.size());
  for (const Json& difference : Json::diff(frozen, read)) EXPECT_EQ(difference.at("op"), "add") << difference;
  EXPECT_THAT(node.nictune({"history", "2"}), Exits(0, {"over-reacting"}));
  EXPECT_THAT(node.nictune({"rollback", "5"}), Exits(0, {"Rolled back entry 5 (lossless)"}));
  EXPECT_THAT(node.nictune({"history", "--verify"}), Exits(0, {"is intact"}));
}

}  // namespace nictune::testing
