#include <regex>

#include "tests/support/expectations.h"

namespace nictune::testing {
namespace {

std::string page(const std::string& name) { return read_trimmed(source_file(name)).value(); }

std::string block_after(const std::string& text, const std::string& landmark) {
  const std::size_t start = text.find('\n', text.find("```", text.find(landmark))) + 1;
  return text.substr(start, text.find("```", start) - start);
}

std::string without_times(const std::string& text) {
  return std::regex_replace(text, std::regex("[0-9-]+ [0-9:]+ UTC"), "TIME");
}

}  // namespace

TEST(Manual, TheDemoDoesTheWholeJob) {
  EXPECT_THAT(run({source_file("scripts/demo")}), Exits(0, {"Rolled back entry", "is committed", "is rolled back"}));
}

TEST(Manual, TheReadmesCommandsRunAndPrintWhatItShows) {
  const ScratchFolder folder;
  const std::string readme = page("README.md");
  const Ran ran = run(
      {"sh", "-ec", std::regex_replace(block_after(readme, "## Try it"), std::regex("/tmp"), folder.path().string())});
  EXPECT_THAT(ran, Exits(0, {"Rolled back entry 2"}));
  const std::string shown = block_after(readme, "```console");
  EXPECT_THAT(without_times(ran.out), HasSubstr(without_times(shown.substr(shown.find('\n') + 1))));
}

TEST(Manual, TheTableOfKnobsIsTheCatalogs) {
  const Ran table = run({source_file("scripts/knob-table")});
  ASSERT_THAT(table, Exits(0, {"rp_time_reset"}));
  EXPECT_THAT(page("docs/profiles.md"), HasSubstr(table.out));
}

TEST(Manual, TheExampleProfileLoads) {
  const ScratchFolder folder;
  EXPECT_THAT(
      run({"nictune", "profiles", folder.write("pods.toml", block_after(page("docs/profiles.md"), "## A profile"))}),
      Exits(0, {"roce_dscp = 46"}));
}

}  // namespace nictune::testing
