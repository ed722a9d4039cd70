#include "tests/support/expectations.h"

namespace {

class SanitizerWatch : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo&) override { EXPECT_EQ(nictune::testing::take_sanitizer_reports(), ""); }
};

}  // namespace

int main(int count, char** words) {
  testing::InitGoogleMock(&count, words);
  testing::UnitTest::GetInstance()->listeners().Append(new SanitizerWatch);
  return RUN_ALL_TESTS();
}
