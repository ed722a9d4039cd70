// One node's commands beside the other ways to do their job, and beside the floor that mstconfig sets.
#include <fcntl.h>

#include "tests/bench/node_race.h"

namespace nictune::testing {
namespace {

// A worker under a timer stays after its apply, so its peak can still be read.
double worker_megabytes(NodeRace& race) {
  race.apply({"--confirm-within", "1m"})();
  const Ran status =
      must({"sh", "-c", R"x(grep VmHWM "/proc/$(pgrep -nf "nictune --root $0 apply")/status")x", race.node().root()});
  return std::stod(std::string(split(status.out).at(1))) / 1024;
}

void headline_figures() {
  NodeRace race(8, 3);
  const Seconds first_diff = time_of(race.diff());
  const Seconds first_apply = time_of(race.apply());
  const auto reads = median_times({race.diff(), race.baseline("floor-read"), race.baseline("named-read")}, 21);
  const auto applies = median_times({race.apply(), race.baseline("floor-apply")}, 15);
  report_ratio("diff / floor-read", reads[0], reads[1], 1.1);
  report_ratio("named-read / diff", reads[2], reads[0]);
  report_ratio("full-read / diff", time_of(race.baseline("full-read")), reads[0]);
  report_ratio("apply / floor-apply", applies[0], applies[1], 1.15);
  report_ratio("full-apply / apply", time_of(race.baseline("full-apply")), applies[0]);
  report_ratio("first diff / a later one", first_diff, reads[0], 3);
  report_ratio("first apply / a later one", first_apply, applies[0], 3);
  const auto surveys = median_times({race.nictune({"check"}, 1), race.nictune({"status"})}, 7);
  report_ratio("check / status", surveys[0], surveys[1], 1.5);
  report_at_most("memory of status, or of its largest tool", peak_megabytes(race.node().command({"status"})), 20,
                 " MB");
  report_at_most("memory of an apply's plan, or of its largest tool",
                 peak_megabytes(race.node().command({"apply", "--dry-run", "firmware-default"})), 20, " MB");
  report_at_most("memory of an apply's worker", worker_megabytes(race), 20, " MB");
}

void large_nccl_log() {
  const VirtualNode node({"--cards", "1"});
  const std::string table = must({"nictune-rig", "nccl", node.root()}).out + "\n";
  const Path log = node.write("nccl.log", table.substr(0, table.find('\n') + 1));
  std::string chatter;
  for (int line = 0; chatter.size() < 1'000'000; ++line) {
    chatter +=
        fmt::format("gpu{:03}:{}:{} [{}] NCCL INFO Channel {:02}/0 : {}[{}] -> {}[{}] [send] via NET/IB/{}/GDRDMA\n",
                    line % 512, 4000 + line % 97, 5000 + line % 89, line % 8, line % 32, line % 4096, line % 8,
                    (line + 8) % 4096, line % 8, line % 8);
  }
  const Descriptor file(open(log.c_str(), O_WRONLY | O_APPEND));
  for (int megabytes = 0; megabytes < 1000; ++megabytes) write_all(file.get(), chatter);
  write_all(file.get(), table);
  const Strings diagnose = node.command({"diagnose", "--window", "10ms", "--nccl-log", log});
  const auto times = median_times({running(diagnose), running({"wc", "-l", log})}, 5);
  report_ratio("diagnose with a 1 GB log / wc -l", times[0], times[1], 3);
  report_at_most("its memory, or its largest tool's", peak_megabytes(diagnose), 20, " MB");
}

const Benchmark kNode("node", headline_figures);
const Benchmark kNcclLog("nccl-log", large_nccl_log);

}  // namespace
}  // namespace nictune::testing
