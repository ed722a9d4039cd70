// A scratch folder in which tests run the rig as a user would, from a shell.
#pragma once
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <array>
#include <filesystem>
#include <string>

namespace rig {

using testing::HasSubstr;
using testing::Not;

class Scratch : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string output;  // with the errors
  };

  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  // The programs under test come first in PATH. $card is the first card of the node "n", and $tools are its wrappers.
  Result run(const std::string& script) const {
    const std::string setting = "cd '" + folder_ +
                                "' || exit; PATH='" RIG_PROGRAMS
                                "':$PATH tools=n/usr/bin card=n/firmware/0000:18:00; exec 2>&1\n";
    FILE* shell = popen((setting + script).c_str(), "r");
    std::string output;
    std::array<char, 4096> buffer{};
    while (const size_t size = fread(buffer.data(), 1, buffer.size(), shell)) output.append(buffer.data(), size);
    const int status = pclose(shell);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output};
  }

  // The output of a script in which every command has to succeed.
  std::string must(const std::string& script) const {
    const Result result = run("set -e\n" + script);
    EXPECT_EQ(result.status, 0) << script << '\n' << result.output;
    return result.output;
  }

 private:
  std::string folder_ = testing::TempDir() + "rig-test.XXXXXX";
};

// Starts with "n", a node of one card.
class OneCard : public Scratch {
 protected:
  void SetUp() override {
    Scratch::SetUp();
    ASSERT_EQ(run("nictune-rig new n --cards 1").status, 0);
  }

  // Live, current and next boot.
  std::string layers(const std::string& parameter = "RPG_TIME_RESET") const {
    return must("nictune-rig dump n " + parameter + " | cut -d' ' -f3- | tr -d '\\n'");
  }

  const std::string set_100 = "$tools/mstconfig -y -d 0000:18:00.0 set RPG_TIME_RESET_P1=100";
};

}  // namespace rig
