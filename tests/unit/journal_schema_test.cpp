#include <SQLiteCpp/SQLiteCpp.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "journal/journal.h"
#include "journal/schema.h"
#include "knobs/base/error.h"

namespace nictune {
namespace {

class Migration : public ::testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(folder);
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
    Entry entry{.kind = Kind::refusal, .reason = "kept"};
    Journal(file, "").append(entry);
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  void migrate_with(std::string_view further_step) const {
    std::vector<std::string_view> steps(schema_steps().begin(), schema_steps().end());
    steps.push_back(further_step);
    migrate(file, steps);
  }

  std::string ask(const std::string& query) const { return SQLite::Database(file.string()).execAndGet(query); }

  const Path folder = std::filesystem::temp_directory_path() / fmt::format("nictune-migration-{}", getpid());
  const Path file = folder / "journal.db";
  const std::size_t version = schema_steps().size();
};

TEST_F(Migration, RunsTheMissingStepOnceAndKeepsAPrivateCopy) {
  constexpr std::string_view step = "ALTER TABLE entries ADD ticket; UPDATE entries SET ticket = 'T' || id";
  migrate_with(step);
  migrate_with(step);
  EXPECT_EQ(ask("PRAGMA user_version"), std::to_string(version + 1));
  EXPECT_EQ(ask("SELECT ticket FROM entries"), "T1");

  const Path copy = fmt::format("{}.v{}", file.string(), version);
  EXPECT_EQ(std::filesystem::status(copy).permissions(), std::filesystem::perms(0600));
  const Journal old(copy, "");
  EXPECT_EQ(old.get(1).value().reason, "kept");
  EXPECT_THAT(old.verify().faults, ::testing::IsEmpty());
  EXPECT_EQ(old.verify().last_hash, ask("SELECT hash FROM records"));
}

TEST_F(Migration, AStepThatFailsHalfwayLeavesTheFileAsItWas) {
  const auto bytes = read_trimmed(file);
  EXPECT_THROW(migrate_with("ALTER TABLE entries ADD ticket; UPDATE nothing_such SET a = 1"), SQLite::Exception);
  EXPECT_EQ(read_trimmed(file), bytes);
}

TEST_F(Migration, ThisProgramThenRefusesTheFile) {
  migrate_with("CREATE TABLE tickets (id)");
  const auto bytes = read_trimmed(file);
  EXPECT_THAT([&] { Journal(file, ""); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr("newer nictune")));
  EXPECT_EQ(read_trimmed(file), bytes);
}

}  // namespace
}  // namespace nictune
