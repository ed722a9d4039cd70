// The worker, its lock and its tools.
#include <fcntl.h>
#include <sys/file.h>

#include "tests/crash/stage.h"
#include "tests/support/crash_lab.h"

namespace nictune::testing {

TEST(Lock, TheSecondOfTwoAppliesIsRefusedWithTheHoldersName) {
  const VirtualNode node(kTwoCards);
  const HeldWrite write(node);
  Background first(node.command(kTune + Strings{"-m", "OPS-1"}), {.environment = {"SUDO_USER=alice"}});
  write.await();
  EXPECT_THAT(node.force_apply({"long-haul"}), Exits(3, {"locked by", "alice", "OPS-1"}));
  write.release();
  EXPECT_THAT(first.wait(), Exits(0));
  EXPECT_EQ(time_reset_of(node), "100/300/100");
  EXPECT_THAT(story_of(node), ElementsAre("apply applied", "refusal recorded"));
}

TEST(Lock, AnOperatorsFlockKeepsEveryToolOffTheCards) {
  const VirtualNode node(kTwoCards);
  Descriptor lock(open(node.write("run/nictune/lock", "").c_str(), O_RDONLY | O_CLOEXEC));
  ASSERT_EQ(flock(lock.get(), LOCK_EX), 0);
  EXPECT_THAT(node.nictune(kTune), Exits(3, {"locked by", fmt::format("(pid {})", getpid())}));
  EXPECT_THAT(node.nictune({"status"}).said(), HasSubstr("locked by"));
  EXPECT_EQ(node.launches(), 0);
  lock = Descriptor();
  EXPECT_THAT(node.nictune(kTune), Exits(0));
}

TEST(Worker, AnOverdueToolIsNeverSignalledAndRecoveryFollowsIt) {
  const VirtualNode node(kTwoCards);
  const std::string before = node.snapshot();
  node.write("etc/nictune/config.toml", "tool_timeout = \"4s\"");
  const HeldWrite write(node);
  EXPECT_THAT(node.nictune(kTune), Exits(5, {"has not answered within 4s"}));
  EXPECT_THAT(story_of(node), ElementsAre("apply stuck"));
  EXPECT_THAT(node.nictune(kTune), Exits(3, {"locked by"}));
  write.release();
  EXPECT_TRUE(eventually([&] { return story_of(node).front() == "apply failed"; }));
  EXPECT_EQ(node.snapshot(), before);
  EXPECT_EQ(node.flash_writes(), 4);
  EXPECT_TRUE(write.was_left_in_peace());
}

TEST(Worker, RecoveryWaitsForTheToolOfAKilledWorker) {
  const VirtualNode node(kTwoCards);
  const std::string before = node.snapshot();
  const HeldWrite write(node);
  Background apply(node.command(kTune));
  const pid_t worker = parent_of(write.await());
  apply.signal(SIGKILL);
  kill(worker, SIGKILL);
  ASSERT_TRUE(eventually([&] {
    const std::vector<pid_t> workers = processes_on(node, "nictune");
    return workers.size() == 1 && workers.front() != worker;
  }));
  EXPECT_THAT(story_of(node), ElementsAre("apply started"));
  write.release();
  EXPECT_TRUE(eventually([&] { return story_of(node) == Strings{"apply failed"}; }));
  EXPECT_EQ(node.snapshot(), before);
  EXPECT_EQ(node.flash_writes(), 4);
  EXPECT_TRUE(write.was_left_in_peace());
}

TEST(Worker, TheCallerRecoversIfTheWatcherDiesToo) {
  const VirtualNode node(kTwoCards);
  const std::string before = node.snapshot();
  const HeldWrite write(node);
  Background apply(node.command(kTune));
  const pid_t worker = parent_of(write.await());
  kill(parent_of(worker), SIGKILL);
  kill(worker, SIGKILL);
  write.release();
  EXPECT_THAT(apply.wait(), Exits(4, {"interrupted, then recovered"}));
  EXPECT_EQ(node.snapshot(), before);
}

TEST(Worker, WhatCannotBeRestoredBlocksChangesUntilItIsAbandoned) {
  const VirtualNode node(kTwoCards);
  leave_unfinished(node, kTune);
  node.set_fault("40", "fault-write-lost", "-1");
  EXPECT_THAT(node.nictune({"recover"}), Exits(5, {"Not restored"}));
  EXPECT_EQ(time_reset_of(node), "300/300/100 300/300/300");
  EXPECT_THAT(node.force_apply({"long-haul"}), Exits(5));
  EXPECT_THAT(node.nictune({"recover", "--abandon"}), Exits(0, {"Abandoned entry 1"}));
  EXPECT_THAT(story_of(node), ElementsAre("apply abandoned"));
}

TEST(Worker, CtrlCDuringAWriteReachesNoTool) {
  const VirtualNode node(kTwoCards);
  const HeldWrite write(node);
  Background apply(node.command(kTune));
  write.await();
  apply.signal(SIGINT);
  write.release();
  EXPECT_THAT(apply.wait(), Exits(0, {"Applied as entry"}));
  EXPECT_TRUE(write.was_left_in_peace());
}

TEST(Worker, EveryWritingCommandRecoversFirst) {
  const VirtualNode node(kTwoCards);
  leave_unfinished(node, kTune);
  EXPECT_THAT(node.nictune({"apply", "allreduce", "--dry-run"}), Exits(3, {"unfinished"}));
  EXPECT_THAT(node.force_apply({"--set", "rp_ai_rate=40"}), Exits(0, {"Recovered entry 1"}));
  EXPECT_EQ(time_reset_of(node), "300/300/300");
  EXPECT_THAT(story_of(node), ElementsAre("apply failed", "apply applied"));
}

TEST(Worker, RecoveryAfterAPowerCutMendsWhatTheBootLoadedFromDamagedFlash) {
  const VirtualNode node(kTwoCards);
  const std::string before = node.snapshot();
  node.set_fault("18", "fault-write-corrupt");
  const HeldWrite write(node);
  const Background apply(node.command(kTune));
  ASSERT_TRUE(eventually([&] { return node.values("RPG_HAI_RATE") == "50/50/50 50/50/51"; }));
  node.rig("reboot");
  write.release();
  EXPECT_THAT(node.nictune({"recover"}), Exits(0, {"Recovered entry 1"}));
  EXPECT_EQ(node.snapshot(), before);
}

TEST(Cgroup, TheWatcherAsksSystemdForAScopeThatNeverKillsATool) {
  const VirtualNode node(kTwoCards);
  install_script(node, "usr/bin/busctl", R"(echo "busctl $*" >>"$root/rig/calls.log")");
  node.write("run/systemd/system/.keep", "");
  const HeldWrite write(node);
  Background apply(node.command(kTune));
  const pid_t watcher = parent_of(parent_of(write.await()));
  write.release();
  EXPECT_THAT(apply.wait(), Exits(0));
  const std::string calls = node.read("rig/calls.log");
  const std::string first_call = calls.substr(0, calls.find('\n'));
  EXPECT_THAT(first_call, HasSubstr("StartTransientUnit ssa(sv)a(sa(sv)) nictune-"));
  EXPECT_THAT(first_call, HasSubstr(fmt::format("PIDs au 1 {} KillSignal i {} SendSIGKILL b false", watcher, SIGURG)));
}

TEST(Cgroup, WithoutSystemdOrAgainstItsWillTheWorkerStaysAndWorks) {
  const VirtualNode node(kTwoCards);
  install_script(node, "usr/bin/busctl", R"(echo "busctl $*" >>"$root/rig/calls.log"; exit 1)");
  EXPECT_THAT(node.nictune(kTune), Exits(0));
  EXPECT_EQ(node.launches("busctl"), 0);
  node.write("run/systemd/system/.keep", "");
  EXPECT_THAT(node.nictune({"rollback"}), Exits(0));
  EXPECT_EQ(node.launches("busctl"), 1);
  EXPECT_EQ(time_reset_of(node), "300/300/300");
  EXPECT_THAT(node.nictune(kTune), Exits(0, {"no scope of its own"}));
}

}  // namespace nictune::testing
