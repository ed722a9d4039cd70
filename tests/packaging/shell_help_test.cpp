// The man page and the completions, as the tarball installs them.
#include <regex>

#include "knobs/base/ranges.h"
#include "tests/packaging/shipped.h"

namespace nictune::testing {
namespace {

using ::testing::ElementsAre;

Strings lines_of(const Ran& ran) {
  EXPECT_THAT(ran, Exits(0));
  const auto lines = split(ran.out, "\n");
  return {lines.begin(), lines.end()};
}

// The names come from the completion, which does not read --help as the page's generator does.
void expect_commands_in(const std::string& page, const Strings& parent) {
  for (const std::string& name : lines_of(run(Strings{"nictune", "complete", "--"} + parent + Strings{""}))) {
    const Strings command = parent + Strings{name};
    const std::size_t start = page.find("\n   " + join(command, " ") + "\n");
    ASSERT_NE(start, std::string::npos) << join(command, " ");
    const std::string rest = page.substr(start + 1);
    std::smatch next_heading;
    std::regex_search(rest, next_heading, std::regex("\n {0,3}[a-zA-Z]"));
    const std::string section = next_heading.prefix();
    for (const std::string& option : lines_of(run(Strings{"nictune", "complete", "--"} + command + Strings{"--"}))) {
      const bool is_global = includes(Strings{"--help", "--version", "--json", "--devices", "--root"}, option);
      EXPECT_THAT(is_global ? page : section, HasSubstr(option)) << join(command, " ");
    }
    if (name == "fleet") expect_commands_in(page, command);
  }
}

TEST(ManPage, HasEveryCommandWithItsOptions) {
  const UnpackedTarballs prefix;
  const Ran page = run({"man", "--warnings", "--local-file", prefix.path() / "share/man/man8/nictune.8.gz"});
  ASSERT_THAT(page, Exits(0, {"nictune " NICTUNE_VERSION, "--dry-run Show the plan and change nothing"}));
  EXPECT_EQ(page.err, "");
  expect_commands_in(page.out, {});
}

// Each calls the script as its shell would, with stand-ins for the builtins that need a terminal.
constexpr const char* kAskBash = R"sh(
  source "$0/share/bash-completion/completions/nictune"
  compopt() { echo "(no space)"; }
  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
  "$(complete -p nictune | awk '{ print $(NF - 1) }')" "$1"
  printf '%s\n' "${COMPREPLY[@]:-(files)}")sh";
constexpr const char* kAskZsh = R"sh(
  fpath=($0/share/zsh/site-functions $fpath)
  autoload compinit && compinit -uD
  _files() { echo "(files)" }
  compadd() { [[ $1 == -S ]] && echo "(no space)" && shift 2; print -l -- ${@:2} }
  words=("$@") CURRENT=$# PREFIX=${@[-1]}
  $_comps[nictune])sh";

class Completion : public ::testing::TestWithParam<std::string> {
 protected:
  Strings offered(const Strings& words) const {
    return lines_of(run(Strings{GetParam(), "-c", GetParam() == "bash" ? kAskBash : kAskZsh, prefix_.path(),
                                prefix_.path() / "bin/nictune"} +
                        words));
  }

  UnpackedTarballs prefix_;
};

TEST_P(Completion, KnowsCommandsOptionsKnobsAndProfiles) {
  EXPECT_THAT(offered({"fleet", "ro"}), ElementsAre("rollback"));
  EXPECT_THAT(offered({"apply", "--dr"}), ElementsAre("--dry-run"));
  EXPECT_THAT(offered({"apply", "--set", "rp_ti"}), ElementsAre("(no space)", "rp_time_reset="));
  EXPECT_THAT(offered({"history", "--knob", "=", "rp_g"}), ElementsAre("rp_gd"));
  EXPECT_THAT(offered({"trial", "allreduce", "--", ""}), ElementsAre("(files)"));

  const ScratchFolder root;
  root.write("etc/nictune/profiles/all-pods.toml", "");
  EXPECT_THAT(offered({"--root", root.path(), "apply", "all"}), ElementsAre("all-pods", "allreduce", "allreduce-fast"));
}

INSTANTIATE_TEST_SUITE_P(Shells, Completion, ::testing::Values("bash", "zsh"));

}  // namespace
}  // namespace nictune::testing
