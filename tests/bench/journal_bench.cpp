#include "journal/journal.h"
#include "knobs/base/ranges.h"
#include "tests/bench/bench.h"

namespace nictune::testing {
namespace {

Strings journal_bench_apply(const std::string& assignment) {
  return {"apply", "--yes", "--override", "a benchmark", "--set", assignment};
}

// Repeats the node's newest apply, there and back, as nictune would have recorded it.
std::int64_t fill_journal(const NodeView& node, std::int64_t rows) {
  Journal journal(node.root() / "var/lib/nictune/journal.db", "");
  Entry model = journal.newest({.kinds = {Kind::apply}}).value();
  const Outcome applied = model.outcomes.back();
  model.outcomes.clear();
  model.status = Status::started;
  std::int64_t written = 0;
  journal.atomically([&] {
    for (bool is_back = false; written < rows || is_back; is_back = !is_back) {
      for (Change& change : model.changes) {
        std::swap(change.before, change.after);
        if (model.snapshot.contains(change.slot())) model.snapshot[change.slot()] = change.before;
      }
      Entry entry = model;
      journal.append(entry);
      journal.conclude(entry, applied);
      written += std::ssize(entry.changes);
    }
  });
  return written;
}

void time_lookup(const NodeView& node, const Strings& arguments, const std::string& expected) {
  for (const Strings& words : {arguments, arguments + Strings{"--json"}}) {
    if (!contains(must(node.command(words)).said(), expected)) {
      throw std::runtime_error(fmt::format("{} does not show {}", join(words, " "), expected));
    }
  }
  report_at_most(join(arguments, " "), milliseconds_to_answer(node.command(arguments)), 10, " ms");
}

// The filters that cost most are those whose only match is the oldest entry.
void bench_journal() {
  const VirtualNode full({"--storage"});
  const VirtualNode empty({"--storage"});
  const std::string storage_port = "0000:29:00.0";
  must(full.command(journal_bench_apply("rp_gd=10") + Strings{"--devices", storage_port, "-m", "the oldest"}), 0,
       {.environment = {"SUDO_USER=alice"}});
  must(full.command(journal_bench_apply("rp_time_reset=200")));
  must(full.command(journal_bench_apply("rp_time_reset=100") + Strings{"-m", "the usual"}));
  must(empty.command(journal_bench_apply("rp_time_reset=100")));
  const std::int64_t rows = fill_journal(full, bench_size("JOURNAL_ROWS", 1'000'000));
  report("journal", fmt::format("{} change rows, {} MB", rows,
                                std::filesystem::file_size(full.root() / "var/lib/nictune/journal.db") / 1'000'000));

  time_lookup(full, {"blame"}, "the usual");
  time_lookup(full, {"blame", "rp_time_reset"}, "the usual");
  time_lookup(full, {"history"}, "the usual");
  time_lookup(full, {"history", "--knob", "rp_time_reset", "--devices", "mlx5_0", "--since", "1d"}, "the usual");
  time_lookup(full, {"history", "--knob", "rp_gd"}, "the oldest");
  time_lookup(full, {"history", "--devices", storage_port}, "the oldest");
  time_lookup(full, {"history", "--user", "alice"}, "the oldest");
  time_lookup(full, {"history", "--knob", "rp_gd", "--devices", "mlx5_0," + storage_port}, "the oldest");

  time_lookup(full, {"recover"}, "Nothing to recover");
  report("history --verify", fmt::format("{:.1f} s", time_of(running(full.command({"history", "--verify"}))).count()));
  for (const Strings& arguments : std::vector<Strings>{{"status"}, {"diff"}}) {
    const auto reads = median_times({running(full.command(arguments)), running(empty.command(arguments))}, 15);
    report_ratio(arguments.front() + ", on this journal / on a new one", reads[0], reads[1]);
  }

  const auto there_and_back = [](const NodeView& node) -> Action {
    return [&node] {
      must(node.command(journal_bench_apply("rp_time_reset=200")));
      must(node.command(journal_bench_apply("rp_time_reset=100")));
    };
  };
  const auto times = median_times({there_and_back(full), there_and_back(empty)}, bench_size("JOURNAL_ROUNDS", 9));
  // A twentieth is left for the noise between two runs of the same thing.
  report_ratio("two applies, on this journal / on a new one", times[0], times[1], 1.05);
}

const Benchmark kJournalBenchmark("journal", bench_journal);

}  // namespace
}  // namespace nictune::testing
