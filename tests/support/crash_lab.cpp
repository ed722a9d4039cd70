#include "tests/support/crash_lab.h"

#include <atomic>

#include "knobs/base/parallel.h"
#include "knobs/base/ranges.h"

namespace nictune::testing {
namespace {

// From the end of an apply, a step that lies inside the commit of its outcome.
constexpr int kStepsBeforeTheEnd = 15;
constexpr int kKilledBySignal = 128;

const Strings kApplyAllreduce{"apply", "allreduce", "--yes", "--override", "a test"};

void succeed(const Ran& ran) {
  if (ran.exit != 0) throw std::runtime_error("the scene cannot be set: " + ran.said());
}

class NodeCopy : private ScratchFolder, public NodeView {
 public:
  explicit NodeCopy(const NodeView& original) : NodeView(path() / original.root().filename()) {
    using std::filesystem::copy_options;
    std::filesystem::copy(original.root(), root(), copy_options::recursive | copy_options::copy_symlinks);
  }
};

Ran under_strike(const NodeView& node, const Strings& options, const Strings& command) {
  return run(Strings{"nictune-rig", "strike", "--root", node.root(), "--timeout", "300"} + options + Strings{"--"} +
             node.command(command));
}

int count_steps(const NodeView& node, const Strings& command) {
  const Ran ran = under_strike(node, {}, command);
  succeed(ran);
  return std::stoi(ran.err.substr(ran.err.rfind("steps=") + 6));
}

std::string snapshot_after_reboot(const NodeView& node) {
  const NodeCopy copy(node);
  copy.rig("reboot");
  return copy.snapshot();
}

bool holds_a_semaphore(const NodeView& node) {
  return std::ranges::any_of(list_folder(node.root() / "firmware"), [&](const std::string& card) {
    return node.read("firmware/" + card + "/semaphore").find_first_not_of('\0') != std::string::npos;
  });
}

}  // namespace

Scene apply_scene() {
  return {"apply", {"--cards", "2"}, [](const NodeView&) {}, kApplyAllreduce};
}

Scene rollback_scene() {
  return {
      "rollback", {"--cards", "2"}, [](const NodeView& node) { succeed(node.nictune(kApplyAllreduce)); }, {"rollback"}};
}

Scene qos_scene() {
  return {"apply with QoS",
          {"--cards", "1", "--qos", "factory"},
          [](const NodeView& node) { succeed(node.nictune({"status"})); },
          {"apply", "lossless", "--set", "np_cnp_dscp=46", "--yes"}};
}

Scene recovery_scene() {
  return {
      "recovery", {"--cards", "2"}, [](const NodeView& node) { leave_unfinished(node, kApplyAllreduce); }, {"recover"}};
}

void leave_unfinished(const NodeView& node, const Strings& apply) {
  const std::string before = node.snapshot();
  const Fault fault{.step = count_steps(NodeCopy(node), apply) - kStepsBeforeTheEnd, .action = "kill-all"};
  under_strike(node, fault.strike_options(), apply);
  if (node.entries().at(0).at("status") != "started" || node.snapshot() == before) {
    throw std::runtime_error("the kill missed the commit of the apply's outcome");
  }
}

TrialKills kill_trials(int stride) {
  const auto trial = [](const NodeView& node) {
    return Strings{"trial", "allreduce-fast", "--rounds", "2",         "--seed",    "1",
                   "--",    "nictune-rig",    "nccl",     node.root(), "--seconds", "0"};
  };
  const VirtualNode original({"--cards", "1"});
  const std::string first = original.snapshot();
  const NodeCopy unharmed(original);
  const int steps = count_steps(unharmed, trial(unharmed));
  std::atomic<int> next_step = 0;
  TrialKills kills{.tried = steps / stride};
  // Many at once, since most of the time goes by waiting for a timer.
  for (const Strings& complaints : in_parallel(std::vector<int>(8), [&](int) {
         Strings own;
         for (int step = 0; (step = next_step += stride) <= steps;) {
           const NodeCopy node(original);
           const Ran ran = under_strike(node, {"--at", std::to_string(step)}, trial(node));
           const bool is_back =
               node.snapshot() == first && node.flash_writes() == 0 && node.json({"status"})["remarks"].empty();
           if (!is_back) own.push_back(fmt::format("step {}: {}", step, ran.said()));
         }
         return own;
       })) {
    extend(kills.complaints, complaints);
  }
  return kills;
}

Strings Fault::strike_options() const {
  return (step == 0 ? Strings() : Strings{"--at", std::to_string(step)}) +
         (action.empty() ? Strings() : Strings{"--action", action}) +
         (then == 0 ? Strings() : Strings{"--then", std::to_string(then)}) + write_fault;
}

std::string Fault::describe() const {
  return join(strike_options(), " ") + (card_fault.empty() ? "" : fmt::format(" {}={}", card_fault, card_fault_at));
}

CrashLab::CrashLab(Scene scene) : scene_(std::move(scene)), original_(scene_.node_options) {
  // A recovery has only one right end: the node as it was before the change that it takes back.
  const auto record = [&](const NodeView& node, std::string Ends::* end) {
    this_boot_.*end = node.snapshot();
    next_boot_.*end = snapshot_after_reboot(node);
  };
  if (scene_.is_recovery()) record(original_, &Ends::before);
  scene_.prepare(original_);
  if (!scene_.is_recovery()) record(original_, &Ends::before);
  last_entry_ = std::ssize(original_.entries()) - (scene_.is_recovery() ? 1 : 0);
  const NodeCopy unharmed(original_);
  steps_ = count_steps(unharmed, scene_.command);
  record(unharmed, &Ends::after);
  if ((this_boot_.before == this_boot_.after) != scene_.is_recovery()) {
    throw std::runtime_error(scene_.name + " does not do its work even when it is left alone");
  }
}

int CrashLab::steps_to_last_commit() const { return steps_ - kStepsBeforeTheEnd; }

Aftermath CrashLab::suffer(const Fault& fault) const {
  const NodeCopy node(original_);
  if (!fault.card_fault.empty()) node.set_fault(kBuses[0], fault.card_fault, std::to_string(fault.card_fault_at));
  const Path lock = node.root() / "run/nictune/lock";
  std::filesystem::remove(lock);
  const Ran ran = under_strike(node, fault.strike_options(), scene_.command);
  Aftermath aftermath{.struck = contains(ran.err, "struck=yes"), .exit = ran.exit};
  const auto require = [&](bool holds, const std::string& otherwise) {
    if (!holds) aftermath.complaints.push_back(otherwise);
  };
  const bool rebooted = aftermath.struck && fault.action == "power-cut";
  const Ends& ends = rebooted ? next_boot_ : this_boot_;
  const std::string as_left = node.snapshot();

  // Nothing can recover by itself if nothing is left alive, or if its writes fail. A recovery has not begun if its
  // caller is killed before there is a worker to take the lock.
  const bool never_began = scene_.is_recovery() && ran.exit > kKilledBySignal && !path_exists(lock);
  const bool nobody_is_left = rebooted || fault.action == "kill-all" || never_began;
  const bool needs_help = nobody_is_left || !fault.write_fault.empty();
  if (needs_help) require(node.nictune({"recover"}).exit == 0, "recover failed");
  const std::string state = needs_help ? node.snapshot() : as_left;

  require(state == ends.before || state == ends.after, "the node is split:\n" + state);
  require(!holds_a_semaphore(node), "a tool was killed with a card's semaphore");
  aftermath.ended_after = state != ends.before;
  const bool exit_is_true = ran.exit == 0                    ? as_left == ends.after && state == as_left
                            : ran.exit == 3 || ran.exit == 4 ? as_left == ends.before && state == as_left
                            : ran.exit == 5                  ? !fault.write_fault.empty()
                                                             : ran.exit > kKilledBySignal && aftermath.struck;
  require(exit_is_true, fmt::format("exit {} is a lie", ran.exit));
  judge_journal(node, aftermath);
  if (!aftermath.complaints.empty()) {
    aftermath.complaints.push_back(fmt::format("in {}, with {}: {}", scene_.name, fault.describe(), ran.said()));
  }
  return aftermath;
}

void CrashLab::judge_journal(const NodeView& node, Aftermath& aftermath) const {
  Strings fates;
  for (const Json& entry : node.entries()) {
    if (entry.at("id") > last_entry_ && entry.at("kind") != "reboot") fates.push_back(entry.at("status"));
  }
  const bool is_true =
      aftermath.ended_after ? fates == Strings{"applied"} : fates.empty() || fates == Strings{"failed"};
  if (is_true) return;
  aftermath.complaints.push_back(fmt::format("the node is as {}, but the journal says [{}]",
                                             aftermath.ended_after ? "after" : "before", join(fates)));
}

}  // namespace nictune::testing
