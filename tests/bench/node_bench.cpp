// One node's commands beside the other ways to do their job, and beside the floor that mstconfig sets.
#include <fcntl.h>

#include "knobs/catalog.h"
#include "tests/bench/bench.h"

namespace nictune::testing {
namespace {

std::function<void()> running(const Strings& command, int exit = 0) {
  return [=] { must(command, exit); };
}

// Every apply has something to write: they all draw their values from one counter.
class NodeRace {
 public:
  NodeRace(int cards, int latency_ms)
      : node_({"--cards", std::to_string(cards), "--latency-us", std::to_string(latency_ms * 1000)}) {}

  const VirtualNode& node() const { return node_; }
  std::function<void()> diff(const Strings& form = {}) const {
    return running(node_.command(Strings{"diff", "long-haul"} + form), 1);
  }
  std::function<void()> apply(const Strings& form = {}) {
    return [this, form] {
      must(node_.command(
          Strings{"apply", "--yes", "--override", "a benchmark", "--set", "rp_time_reset=" + next_value()} + form));
    };
  }
  std::function<void()> baseline(const std::string& pattern) {
    const Strings others =
        pattern.ends_with("read") ? Strings{"RPG_MIN_DEC_FAC_P1=95", "CLAMP_TGT_RATE_P1=1"} : Strings();
    return [this, pattern, others] {
      node_.rig("baselines", Strings{pattern, "RPG_TIME_RESET_P1=" + next_value()} + others);
    };
  }
  // The least that shows what `status` does: one -e query of every knob.
  std::function<void()> status_floor() const {
    Strings names;
    for (const Setting knob : all_knobs()) names.push_back(knob->firmware_name + "_P1=0");
    return [this, names] { node_.rig("baselines", Strings{"named-read"} + names); };
  }

 private:
  std::string next_value() { return std::to_string(++value_); }

  VirtualNode node_;
  int value_ = 400;
};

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
  const auto surveys =
      median_times({running(race.node().command({"check"}), 1), running(race.node().command({"status"}))}, 7);
  report_ratio("check / status", surveys[0], surveys[1], 1.5);
  report_at_most("memory of status, or of its largest tool", peak_megabytes(race.node().command({"status"})), 20,
                 " MB");
  report_at_most("memory of an apply's plan, or of its largest tool",
                 peak_megabytes(race.node().command({"apply", "--dry-run", "firmware-default"})), 20, " MB");
}

void every_size() {
  for (const int cards : {1, 8, 32}) {
    for (const int latency : {0, 3, 10}) {
      NodeRace race(cards, latency);
      const auto nictune = [&](const Strings& arguments, int exit = 0) {
        return running(race.node().command(arguments), exit);
      };
      race.apply()();
      const Strings json{"--json"};
      const auto times =
          median_times({race.baseline("floor-read"), race.diff(), race.diff(json), race.baseline("floor-apply"),
                        race.apply(), race.apply(json), nictune({"rollback"}), race.status_floor(), nictune({"status"}),
                        nictune({"status", "--json"}), nictune({"check"}, 1)},
                       latency == 0 ? 7 : 3);
      const auto worse = [&](std::size_t text, std::size_t floor) {
        return std::max(times[text], times[text + 1]) / times[floor];
      };
      report(fmt::format("{:2} cards, {:2} ms", cards, latency),
             fmt::format(
                 "diff {:.2f}x, apply {:.2f}x, rollback {:.2f}x, status {:.2f}x of the floor; check {:.2f}x of status",
                 worse(1, 0), worse(4, 3), times[6] / times[3], worse(8, 7), times[10] / times[8]));
    }
  }
}

void commands_without_firmware() {
  const VirtualNode node;
  must(node.command({"apply", "--yes", "--override", "a benchmark", "allreduce-fast"}));
  for (const Strings& command : std::vector<Strings>{{"--help"},
                                                     {"knobs"},
                                                     {"profiles"},
                                                     {"profiles", "lossy"},
                                                     {"history"},
                                                     {"history", "1"},
                                                     {"history", "--verify"},
                                                     {"blame"},
                                                     {"recover"}}) {
    const auto times = median_times(
        {running(node.command(command)), running(node.command(command + Strings{"--json"})), running({"true"})}, 31);
    report_at_most(join(command, " ") + ", text or JSON, less the start of `true`",
                   (std::max(times[0], times[1]) - times[2]).count() * 1000, 10, " ms");
  }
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
const Benchmark kSizes("sizes", every_size);
const Benchmark kQuick("quick", commands_without_firmware);
const Benchmark kNcclLog("nccl-log", large_nccl_log);

}  // namespace
}  // namespace nictune::testing
