#include "agent/trial/trial.h"

#include <random>

#include "agent/fleet/measure.h"
#include "agent/fleet/next_command.h"
#include "agent/trial/candidates.h"
#include "knobs/base/ranges.h"
#include "knobs/process/interrupt.h"

namespace nictune {
namespace {

constexpr Seconds kLocalLease{4};  // how long a candidate outlives a trial that is killed
constexpr double kGainWorthFinding = 0.10;

class Trial {
 public:
  Trial(const Context& context, const TrialRequest& request)
      : context_(context),
        request_(request),
        is_local_(request.nodes.empty()),
        nodes_(is_local_ ? Strings{""} : request.nodes),
        fleet_{context, is_local_ ? to_this_node(context) : through_clush(context)},
        lease_(is_local_ ? kLocalLease : context.config.fleet_lease),
        report_{.run = fleet_.run,
                .nodes = is_local_ ? context.root.host_name() : fold_names(nodes_),
                .rounds = request.rounds,
                .seed = request.seed.value_or(std::random_device()())} {}

  TrialReport run() {
    catch_interrupts();
    begin();
    try {
      measure_all();
    } catch (const Error& error) {
      end(std::string("stopped: ") + error.what());
      throw Error(error.exit() == Exit::needs_person ? Exit::failed : error.exit(),
                  std::string(error.what()) + ". The first settings are back", as_typed_here(error.next()));
    }
    const auto winner = winner_of(report_.arms);
    if (winner) report_.winner = report_.arms[*winner].name;
    end(winner ? fmt::format("{} won, {:+.1f}%", *report_.winner, report_.arms[*winner].change * 100) : "no winner");
    if (winner) offer(*winner);
    if (!winner && !request_.save_as.empty()) report_.notes.emplace_back("Nothing is saved, since nothing won.");
    return report_;
  }

 private:
  std::string as_typed_here(const std::string& next) const {
    return is_local_ ? next : advice_for_fleet(next, nodes_).value_or(next);
  }

  // Throws what the first of the nodes that failed said.
  void ask_all(const std::string& step, const Json& arguments, const ReplyHandler& handle = {}) const {
    std::optional<NodeReply> first;
    Strings failed;
    fleet_.ask_twice(nodes_, step, arguments, [&](const NodeReply& reply) {
      if (reply.succeeded() && handle) handle(reply);
      if (reply.succeeded()) return;
      failed.push_back(reply.node);
      if (!first) first = reply;
    });
    if (!first) return;
    const Problem problem{fold_names(failed), first->answered
                                                  ? first->cause
                                                  : "no reply; a node that is cut off goes back by itself within " +
                                                        format_duration(lease_)};
    throw Error(first->answered || step != "trial-begin" ? first->exit : Exit::refused, problem.sentence(),
                is_local_ ? first->next : fleet_command("status", failed));
  }

  void begin() const {
    std::vector<bool> differs(request_.candidates.size());
    ask_all("trial-begin", {{"candidates", request_.candidates}}, [&](const NodeReply& reply) {
      for (std::size_t i = 0; i < differs.size(); ++i) {
        differs[i] = differs[i] || reply.data.at("differs").at(i).get<bool>();
      }
    });
    if (!includes(differs, true)) {
      throw Error(Exit::usage, "the NICs run these values already, so there is nothing to compare",
                  as_typed_here("nictune status"));
    }
  }

  void end(const std::string& summary) const {
    auto results = mapped(report_.arms, &ArmResult::result);
    if (!results.empty()) results.erase(results.begin());
    if (!is_local_) {
      Entry entry = context_.new_entry(Kind::trial, summary + " on " + report_.nodes);
      entry.run = fleet_.run;
      entry.details["trial"] = report_;
      context_.open_journal(head_journal_path(context_)).append(entry);
    }
    try {
      ask_all("trial-end", {{"summary", summary}, {"results", results}, {"report", report_}});
    } catch (const Error& error) {
      throw Error(
          Exit::needs_person,
          fmt::format("the trial has ended ({}), but the first settings may not be back: {}", summary, error.what()),
          error.next());
    }
  }

  std::string arm_name(std::size_t arm) const { return arm == 0 ? "baseline" : request_.candidates[arm - 1].name; }

  Reading measure(std::size_t arm, const std::string& stage) {
    if (interrupted()) throw Error(Exit::failed, "interrupted", "nictune status");
    context_.progress(stage + ": " + arm_name(arm));
    ask_all("trial-switch", {{"candidate", arm == 0 ? Json() : Json(arm - 1)}, {"lease", lease_}});
    FleetSample sample =
        sample_during_benchmark(fleet_, nodes_, {.command = request_.command}, -1, request_.timeout, lease_);
    const NcclResult& nccl = *sample.nccl;
    if (!nccl.failure.empty() || nccl.busbw.value_or(0) <= 0) {
      throw Error(Exit::failed,
                  fmt::format("the benchmark failed under {}: {}", arm_name(arm),
                              nccl.failure.empty() ? "it printed no AllReduce busbw" : nccl.failure),
                  join(mapped(request_.command, shell_word), " "));
    }
    const Thresholds& limits = context_.config.thresholds;
    const Clues& clues = sample.whole.clues;
    const Totals totals = totals_of(sample.whole.traffic, limits.loaded);
    // With no throughput to go by, not-dcqcn can only mean a fault.
    const Judgement judgement = judge(sample.whole.traffic, clues, limits);
    if (arm == 0 && judgement.verdict == Verdict::not_dcqcn) {
      throw Error(Exit::refused, "the baseline shows a fault that is not DCQCN's: " + judgement.rule, judgement.next);
    }
    Problems doubts = clues.spoilers;
    extend(doubts, counter_gaps(sample.whole.traffic, limits));
    if (!doubts.empty()) {
      throw Error(Exit::failed, "the measurement cannot be trusted: " + doubts.front().sentence(), doubts.front().next);
    }
    saw_load_ |= totals.loaded_ports > 0;
    return {*nccl.busbw, totals};
  }

  void measure_all() {
    std::vector<Arm> arms(request_.candidates.size() + 1);
    measure(0, "warm-up");
    std::size_t round = 0;
    for (const auto& order : shuffled_rounds(arms.size(), request_.rounds, report_.seed)) {
      const std::string stage = fmt::format("round {} of {}", ++round, request_.rounds);
      for (const std::size_t arm : order) arms[arm].push_back(measure(arm, stage));
    }
    report_.arms = analyse_trial(arms, context_.config.thresholds);
    for (std::size_t arm = 0; arm < arms.size(); ++arm) report_.arms[arm].name = arm_name(arm);
    const auto may_hide_a_gain = [](const ArmResult& arm) {
      return arm.result == TrialResult::same && arm.high > kGainWorthFinding;
    };
    if (std::ranges::any_of(report_.arms, may_hide_a_gain)) {
      report_.notes.push_back(
          fmt::format("These runs cannot rule out a gain of {:g}%: give more --rounds.", kGainWorthFinding * 100));
    }
    if (!saw_load_) {
      report_.notes.emplace_back(
          "These NICs showed no load while the benchmark ran, so pauses and loss say nothing. Does it use them?");
    }
  }

  void offer(std::size_t winner) {
    std::string arguments = apply_arguments(request_.candidates[winner - 1]);
    try {
      if (!request_.save_as.empty()) report_.saved = save_winner(context_, request_, report_, winner);
    } catch (const std::system_error& error) {
      report_.notes.push_back(fmt::format("The winner is not saved: {}.", error.what()));
    }
    if (!report_.saved.empty()) arguments = report_.saved.starts_with("./") ? report_.saved : request_.save_as;
    report_.next = is_local_ ? "nictune apply " + arguments : fleet_command("apply " + arguments, nodes_);
  }

  const Context& context_;
  const TrialRequest& request_;
  bool is_local_;
  Strings nodes_;
  Fleet fleet_;
  Seconds lease_;
  TrialReport report_;
  bool saw_load_ = false;
};

}  // namespace

TrialReport run_trial(const Context& context, const TrialRequest& request) {
  require_usable(context, request);
  return Trial(context, request).run();
}

}  // namespace nictune
