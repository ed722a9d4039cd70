#include "tests/support/expectations.h"

namespace nictune::testing {

TEST(Demo, DoesTheWholeJob) {
  EXPECT_THAT(run({source_file("scripts/demo")}), Exits(0, {"Rolled back entry", "is committed", "is rolled back"}));
}

}  // namespace nictune::testing
