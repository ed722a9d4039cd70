#pragma once

#include <gtest/gtest.h>

#include <string>

#include "knobs/base/files.h"
#include "knobs/base/user_file.h"

namespace nictune {

// Real tools' output, which is kept beside the repository and may be absent.
class CaptureTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!path_exists(folder())) GTEST_SKIP() << folder() << " is absent";
  }

  static std::string capture(const std::string& name) { return read_user_file(folder() / name, 1, "").text; }

  // The capture as it is, with CRLF, below a prompt, and behind the labels of clush, srun and mpirun.
  static Strings forms_of(const std::string& name, const std::string& command) {
    const std::string text = capture(name);
    const auto around_lines = [&](const std::string& before, const std::string& after) {
      std::string lines = before;
      for (const char letter : text) {
        lines += letter == '\n' ? fmt::format("{}\n{}", after, before) : std::string(1, letter);
      }
      return text.ends_with('\n') ? lines.substr(0, lines.size() - before.size()) : lines;
    };
    const std::string prompt = "cumulus@leaf01:mgmt:~$ ";
    return {text,
            around_lines("", "\r"),
            prompt + command + "\n" + text + "\n" + prompt,
            around_lines("leaf01: ", ""),
            around_lines("  0: ", ""),
            around_lines("[1,0]<stdout>:", "")};
  }

 private:
  static Path folder() { return NICTUNE_SOURCE_DIR "/../shared/captures"; }
};

// The cause of the refusal that `action` must end in.
template <class Action>
std::string usage_error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.exit(), Exit::usage);
    EXPECT_NE(error.next(), "");
    return error.what();
  }
  return "(accepted)";
}

}  // namespace nictune
