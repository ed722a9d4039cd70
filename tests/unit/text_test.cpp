#include "knobs/base/text.h"

#include <gtest/gtest.h>

namespace nictune {

TEST(Text, FoldsNamesAsClusterShellDoes) {
  EXPECT_EQ(fold_names({"mlx5_10", "mlx5_0", "mlx5_3", "mlx5_4", "mlx5_9", "mlx5_11"}), "mlx5_[0,3-4,9-11]");
  EXPECT_EQ(fold_names({"dgx009", "dgx010", "dgx012", "head"}), "dgx[009-010,012],head");
  EXPECT_EQ(fold_names({"n9", "n09"}), "n[9,09]");
  EXPECT_EQ(fold_names({"r1n1-ib", "r1n2-ib", "r2n1-ib"}), "r1n[1-2]-ib,r2n1-ib");
}

TEST(Text, ControlCharactersBecomeVisible) {
  EXPECT_EQ(printable("a\x1b[2Jb\nc\xc2\x9b µs"), "a\\x1b[2Jb\\nc\\u009b µs");
}

TEST(Text, QuotesOnlyWhatAShellWouldInterpret) {
  EXPECT_EQ(shell_word("/etc/a-b.toml"), "/etc/a-b.toml");
  EXPECT_EQ(shell_word("it's $x"), "'it'\\''s $x'");
  EXPECT_EQ(shell_word(""), "''");
}

TEST(Text, SuggestsOnlyWhatIsClose) {
  EXPECT_EQ(suggestion("Extend", {"description", "extends"}), " (did you mean extends?)");
  EXPECT_EQ(suggestion("zzzzzz", {"description", "extends"}), "");
}

TEST(Text, NumbersAreWholeDecimalAndFinite) {
  EXPECT_EQ(parse_number<int>("0100"), 100);
  EXPECT_EQ(parse_number<int>("12x"), std::nullopt);
  EXPECT_EQ(parse_number<double>("inf"), std::nullopt);
}

}  // namespace nictune
