#include "agent/service/agent.h"

#include "agent/change/recovery.h"
#include "agent/change/worker.h"
#include "agent/inspect/status.h"
#include "agent/node/seen.h"
#include "agent/service/boot.h"
#include "agent/service/metrics.h"
#include "knobs/base/parallel.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// Kept in /run, so that passes from cron are as sparing as the daemon's, and a boot starts afresh.
struct AgentMemory {
  std::string boot_id;
  State flash;
  Problems flash_problems;
  std::map<std::string, Seconds> flash_read_at;  // by port identity
  std::string last_recovery;                     // what it was for
  Seconds recovered_at{};
  std::map<std::string, Counters> counters;

  NICTUNE_JSON(AgentMemory, boot_id, flash, flash_problems, flash_read_at, last_recovery, recovered_at, counters)
};

class AgentPass {
 public:
  explicit AgentPass(const Context& context) : context_(context), memory_file_(context.root.run_file("agent.json")) {
    const Json saved = Json::parse(read_trimmed(memory_file_).value_or(""), nullptr, false);
    if (saved.is_object() && saved.value("boot_id", "") == context.root.boot_id()) memory_ = saved;
    memory_.boot_id = context.root.boot_id();
  }

  AgentReport run() {
    attempt([&] { recover_if_due(); });
    attempt([&] {
      const Ports fresh = read_node();
      if (!fresh.empty()) attempt([&] { act_on_boot(fresh); });
      look_for_drift();
      measure_traffic();
    });
    attempt([&] { read_journal(); });
    attempt([&] { write_metrics(context_, report_, metrics_); });
    attempt([&] { replace_file(memory_file_, to_text(memory_)); });
    return report_;
  }

 private:
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      note_failure(error.exit(), {"", error.what(), error.next()});
    } catch (const std::system_error& error) {
      note_failure(Exit::failed, {"", error.what(), "df -h /run /var/lib"});
    }
  }

  void note_failure(Exit exit, const Problem& problem) {
    report_.exit = std::max(report_.exit, exit);
    if (!includes(report_.problems, problem)) report_.problems.push_back(problem);
  }

  void take(const ChangeReport& change) {
    extend(report_.done, change.notes);
    if (change.exit != Exit::ok) note_failure(change.exit, {"", change.headline, change.next});
    extend(report_.problems, change.problems);
  }

  // What has failed once is tried again only as often as firmware may be asked, or when a NIC appears.
  void recover_if_due() {
    const auto situation = [&] {
      const auto journal = context_.existing_journal(context_.journal_path());
      if (!journal || !recovery_is_due(context_, *journal)) return std::string();
      return to_text({unfinished_business(context_, *journal), discover_ports(context_.root).size()});
    };
    const std::string due = situation();
    if (due.empty() ||
        (due == memory_.last_recovery && uptime() - memory_.recovered_at < context_.config.firmware_interval)) {
      return;
    }
    if (!Lock::for_reading(context_).holder().empty()) return;  // the writer is alive, and at work
    take(run_detached(
        context_, {.run = [](NodeAccess& node) { return recover(node); }, .patience = context_.config.tool_timeout}));
    memory_.last_recovery = situation();
    memory_.recovered_at = uptime();
  }

  // Returns the ports whose flash it has read just now.
  Ports read_node() {
    NodeAccess node = NodeAccess::reader(context_);
    const Selection selection = context_.select(node.present);
    if (const auto mismatch = count_mismatch(node, selection)) report_.problems.push_back(*mismatch);
    metrics_.ports = selection.ports;
    Ports due = filtered(metrics_.ports, [&](const Port& port) {
      const auto read_at = lookup(memory_.flash_read_at, port.id.text());
      return !read_at || uptime() - *read_at >= context_.config.firmware_interval;
    });
    if (due.empty() || node.is_locked_out()) return {};
    const Observation seen = node.observe(due, {all_knobs(), tunable_knobs(), Columns::all});
    memory_.flash.overlay(filtered(seen.values, [](const auto& item) { return item.first.layer != Layer::live; }));
    for (const auto& [slot, why] : seen.unknown) memory_.flash.erase(slot);
    memory_.flash_problems = summarize(seen.failed_reads(), due);
    for (const Port& port : due) memory_.flash_read_at[port.id.text()] = uptime();
    if (const auto news = record_staged_values(node, seen, due)) report_.done.push_back(*news);
    return due;
  }

  void act_on_boot(const Ports& ports) {
    bool has_work = false;
    {
      NodeAccess node = NodeAccess::reader(context_);
      Observation seen;
      has_work = !lost_at_boot(node, ports, memory_.flash, seen).empty();
    }
    if (!has_work) return;
    const ChangeReport restore =
        run_detached(context_, {.run = [&](NodeAccess& node) { return restore_after_boot(node, ports, memory_.flash); },
                                .patience = context_.config.tool_timeout});
    take(restore);
    if (restore.exit == Exit::ok && restore.changed) {
      report_.done.push_back(fmt::format("Put back {} as entry {}.", describe_changes(restore.changes), restore.entry));
    }
  }

  void look_for_drift() {
    NodeAccess node = NodeAccess::reader(context_);
    const State wanted = wanted_by(desired_state(node), metrics_.ports);
    Query query{.running = query_for(wanted).running};
    query.running.merge(tunable_knobs());
    Observation& seen = metrics_.seen = node.observe(metrics_.ports, query);
    extend(report_.problems, summarize(seen.unknown, metrics_.ports));
    extend(report_.problems, memory_.flash_problems);
    extend(report_.problems, node.troubles());
    seen.values.overlay(memory_.flash);
    // Other commands have kept the journal's picture of flash up to date in between.
    for (const auto& [slot, value] : node.has_journal() ? last_seen(node.journal()) : State()) {
      if (memory_.flash.contains(slot)) seen.values[slot] = value;
    }
    report_.drift = differences_from(resolve_defaults(wanted, seen), seen, metrics_.ports);
    report_.pending_reboot = mapped(awaiting_reboot(seen, metrics_.ports), &Port::name);
    metrics_.was_compared = true;
  }

  void measure_traffic() {
    metrics_.counters =
        in_parallel(metrics_.ports, [&](const Port& port) { return read_closing_counters(context_.tools(), port); });
    for (std::size_t i = 0; i < metrics_.ports.size(); ++i) {
      const Port& port = metrics_.ports[i];
      if (const auto before = lookup(memory_.counters, port.id.text())) {
        metrics_.traffic.push_back(traffic_between(port, *before, metrics_.counters[i], std::nullopt));
      }
      memory_.counters[port.id.text()] = metrics_.counters[i];
    }
  }

  void read_journal() {
    const auto journal = context_.existing_journal(context_.journal_path());
    if (journal) {
      report_.unfinished = unfinished_business(context_, *journal);
      metrics_.last_diagnosis = journal->newest({.kinds = {Kind::diagnosis}});
    }
    metrics_.journal_was_read = true;
  }

  const Context& context_;
  Path memory_file_;
  AgentMemory memory_;
  AgentReport report_;
  MetricSources metrics_;
};

}  // namespace

AgentReport run_agent_pass(const Context& context) { return AgentPass(context).run(); }

}  // namespace nictune
