#include "tests/packaging/shipped.h"

#include <csignal>

namespace nictune::testing {

Path package_file(const std::string& name, const std::string& format) {
  const Path folder = NICTUNE_BUILD_DIR "/packages";
  for (const std::string& file : list_folder(folder)) {
    if (file.starts_with(name) && file.find(NICTUNE_VERSION) == name.size() + 1 && file.ends_with(format)) {
      return folder / file;
    }
  }
  throw std::runtime_error(fmt::format("no {} of {} in {}", format, name, folder.string()));
}

std::string packaging_file(const std::string& relative) { return source_file("packaging/" + relative); }

UnpackedTarballs::UnpackedTarballs() {
  for (const char* name : {"nictune", "nictune-rig"}) {
    EXPECT_THAT(run({"tar", "--no-same-owner", "-C", path(), "-xf", package_file(name, ".tar.gz")}), Exits(0));
  }
}

void expect_main_job(const Path& bin, const Path& root) {
  const auto installed = [&](const std::string& program, const Strings& arguments) {
    return run(Strings{"env", "--ignore-environment", "--chdir=/", bin / program} + arguments);
  };
  const auto nictune = [&](const Strings& arguments) {
    return installed("nictune", Strings{"--root", root} + arguments);
  };
  ASSERT_THAT(installed("nictune-rig", {"new", root, "--cards", "2"}), Exits(0));
  const NodeView node(root);
  const std::string before = node.snapshot();

  const Ran traffic = installed("nictune-rig", {"traffic", root, "600", "over-reacting", "--detach"});
  ASSERT_THAT(traffic, Exits(0));
  EXPECT_THAT(nictune({"diagnose", "--window", "0.3s", "--busbw", "200", "--expected-busbw", "370"}),
              Exits(0, {"over-reacting"}));
  kill(std::stoi(traffic.out), SIGTERM);

  EXPECT_THAT(nictune({"diff", "allreduce"}), Exits(1));
  EXPECT_THAT(nictune({"apply", "allreduce", "--yes"}), Exits(0));
  EXPECT_EQ(node.values("RPG_TIME_RESET"), "100/300/100");
  EXPECT_THAT(nictune({"diff"}), Exits(0));
  EXPECT_THAT(nictune({"rollback"}), Exits(0));
  EXPECT_EQ(node.snapshot(), before);
}

Surroundings with_scripted(const ScratchFolder& folder, const std::string& program, const std::string& body) {
  const Path script = folder.write("bin/" + program, fmt::format("#!/bin/sh\necho \"$*\" >>{}\n{}\n",
                                                                 shell_word((folder.path() / "calls").string()), body));
  permissions(script, std::filesystem::perms::owner_all);
  return {{fmt::format("PATH={}:{}:/usr/bin:/bin", script.parent_path().string(),
                       Path(nictune_program()).parent_path().string())}};
}

}  // namespace nictune::testing
