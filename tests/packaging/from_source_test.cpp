#include "tests/packaging/shipped.h"

namespace nictune::testing {

// The clone is configured as this build is, in the same place within the tree, so that ccache knows every unit.
TEST(FromSource, ACloneInstallsAndDoesTheJob) {
  const ScratchFolder scratch;
  const Path clone = scratch.path() / "clone";
  const Path build = clone / Path(NICTUNE_BUILD_DIR).lexically_relative(NICTUNE_SOURCE_DIR);
  ASSERT_FALSE(contains(build.string(), "..")) << "the build folder must be inside the source tree";
  const Path prefix = scratch.path() / "prefix";
  // The caller's own environment, because ccache hashes the locale.
  const Surroundings cached{Strings{"--ignore-environment"} + inherited_environment() +
                            Strings{"CCACHE_BASEDIR=" + clone.string(), "CCACHE_NOHASHDIR=1"}};

  ASSERT_THAT(run({"git", "clone", "--quiet", "file://" + source_file("").string(), clone}), Exits(0));
  ASSERT_THAT(run({"cmake", "-S", clone, "-B", build, "--preset", NICTUNE_PRESET, "-DNICTUNE_TESTS=OFF",
                   std::string("-DNICTUNE_WERROR=") + NICTUNE_WERROR}),
              Exits(0));
  ASSERT_THAT(run({"cmake", "--build", build, "--parallel", "1"}, cached), Exits(0));
  ASSERT_THAT(run({"cmake", "--install", build, "--prefix", prefix}), Exits(0));
  std::filesystem::remove_all(clone);

  expect_main_job(prefix / "bin", scratch.path() / "gpu01");
  EXPECT_TRUE(exists(prefix / "lib/systemd/system/nictune.service"));
}

}  // namespace nictune::testing
