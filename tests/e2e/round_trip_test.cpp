#include <rapidcheck.h>

#include "tests/support/expectations.h"

namespace nictune::testing {
namespace {

template <class Item>
Item one_of(const std::vector<Item>& items) {
  return *rc::gen::elementOf(items);
}

void take_random_step(const VirtualNode& node) {
  const int kind = one_of<int>({0, 0, 0, 1, 1, 2, 3});
  if (kind == 2) {
    node.rig("reboot");
  } else if (kind == 3) {
    RC_ASSERT(node.nictune({"rollback"}).exit == 0);
  } else {
    const auto bus = one_of<std::string>({"18", "40"});
    const auto fault =
        one_of<std::string>({"fault-write-error", "fault-write-lost", "fault-write-corrupt", "fault-kill-caller"});
    const Strings arguments = one_of<Strings>({{"allreduce"},
                                               {"allreduce-fast"},
                                               {"long-haul"},
                                               {"firmware-default"},
                                               {"lossless"},
                                               {"lossy"},
                                               {"--set", "rp_time_reset_P2=77"}}) +
                              one_of<Strings>({{}, {}, {"--live-only"}, {"--next-boot-only"}}) + Strings{"--disrupt"};
    if (kind == 1) node.set_fault(bus, fault, one_of<std::string>({"1", "2"}));
    const std::string before = node.snapshot();
    const Ran ran = node.force_apply(arguments);
    node.clear_fault(bus, fault);
    RC_LOG() << join(arguments, " ") << "\n" << ran << "\n";
    RC_ASSERT(ran.exit == 0 || (ran.exit == 4 && node.snapshot() == before) ||
              (ran.exit == 5 && node.nictune({"recover"}).exit == 0 && node.snapshot() == before));
  }
}

void rollbacks_return_to_the_first_state() {
  const VirtualNode node({"--cards", "2", "--ports", "2", "--qos", "factory"});
  const std::string first = node.snapshot();
  for (int steps = one_of<int>({3, 5, 7}); steps > 0; --steps) take_random_step(node);
  for (const Json& entry : node.entries()) {
    if (entry["kind"] != "apply") continue;
    const Ran ran = node.nictune({"rollback", entry["id"].dump(), "--disrupt"});
    RC_LOG() << ran << "\n";
    RC_ASSERT(ran.exit == 0);
  }
  RC_ASSERT(node.snapshot() == first);
  RC_ASSERT(node.nictune({"history", "--verify"}).exit == 0);
}

}  // namespace

TEST(RoundTrip, AnyAppliesFaultsAndRebootsAreUndoneByRollbacks) {
  setenv("RC_PARAMS", "seed=20270102 max_success=20 noshrink=1", 0);
  EXPECT_TRUE(rc::check(rollbacks_return_to_the_first_state));
}

}  // namespace nictune::testing
