#include "agent/diagnosis/diagnose.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <future>

#include "agent/checkup/check.h"
#include "agent/node/user_command.h"
#include "knobs/base/ranges.h"
#include "knobs/process/interrupt.h"

namespace nictune {
namespace {

constexpr Seconds kLeastLiveLog{1};  // a log that ends sooner was saved earlier

NcclResult run_benchmark(const Strings& words, int echo, Seconds limit) {
  NcclResult result;
  std::optional<Error> unreadable;
  const auto failure = run_user_command({.words = words, .limit = limit}, [&](int output) {
    try {
      result = read_nccl_log(output, "the output of " + words.front(), echo);
    } catch (const Error& error) {
      unreadable = error;
    }
  });
  if (interrupted()) throw Error(Exit::failed, "interrupted", "nictune status");
  if (unreadable && (!failure || contains(*failure, "not found"))) {
    throw failure ? Error(Exit::usage, words.front() + " " + *failure, "command -v " + shell_word(words.front()))
                  : *unreadable;
  }
  if (failure && result.failure.empty()) result.failure = words.front() + " " + *failure;
  return result;
}

void add_benchmark_clues(const NcclResult& nccl, Clues& clues) {
  if (nccl.wrong_values) {
    clues.other_causes.push_back(
        {"", "NCCL got wrong values, which no congestion control causes: look at the GPUs, PCIe and GPUDirect",
         "dmesg | grep -iE 'xid|aer'"});
  } else if (!nccl.failure.empty()) {
    clues.spoilers.push_back({"", "the benchmark failed: " + nccl.failure, "nictune check"});
  }
}

void add_chain_clues(const std::vector<Chain>& chains, Clues& clues) {
  for (const Chain& chain : chains) {
    const auto broken = std::ranges::find(chain.links, Grade::fail, &ChainLink::grade);
    if (broken == chain.links.end()) continue;
    clues.other_causes.push_back({chain.where,
                                  fmt::format("the chain breaks at \"{}\": {}", broken->step, broken->detail),
                                  "nictune check --switch FILE"});
  }
}

}  // namespace

bool runs_alongside(const DiagnoseRequest& request) { return !request.command.empty() || request.nccl_log == "-"; }

std::optional<NcclResult> benchmark_result(const DiagnoseRequest& request, int echo, Seconds limit) {
  if (!request.command.empty()) return run_benchmark(request.command, echo, limit);
  if (request.nccl_log.empty()) return std::nullopt;
  if (request.nccl_log == "-") {
    const Seconds start = uptime();
    NcclResult result = read_nccl_log(STDIN_FILENO, "stdin");
    if (uptime() - start < kLeastLiveLog) sleep_unless_interrupted(request.window - (uptime() - start));
    return result;
  }
  const Descriptor file(open(request.nccl_log.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) {
    throw Error(Exit::usage, fmt::format("cannot read {}: {}", request.nccl_log, std::strerror(errno)),
                "nictune diagnose --help");
  }
  NcclResult result = read_nccl_log(file.get(), request.nccl_log);
  if (!caller_can_read(request.nccl_log) && !result.failure.empty()) {
    result.failure = "the cause is withheld, because you may not read the log";
  }
  return result;
}

Diagnosis conclude_diagnosis(const Config& config, const DiagnoseRequest& request,
                             const std::optional<NcclResult>& nccl, Sample sample) {
  Diagnosis diagnosis{.busbw = nccl ? nccl->busbw : request.busbw,
                      .expected_busbw = request.expected_busbw ? request.expected_busbw : config.expected_busbw,
                      .performance = request.performance,
                      .window = sample.window,
                      .totals = totals_of(sample.traffic, config.thresholds.loaded),
                      .nccl = nccl,
                      .notes = sample.notes};
  if (diagnosis.busbw && diagnosis.expected_busbw) diagnosis.performance = *diagnosis.busbw / *diagnosis.expected_busbw;
  if (nccl) {
    add_benchmark_clues(*nccl, sample.clues);
    extend(diagnosis.notes, nccl->notes);
  }
  sample.clues.performance = diagnosis.performance;
  const Judgement judgement = judge(sample.traffic, sample.clues, config.thresholds);
  diagnosis.verdict = judgement.verdict;
  diagnosis.rule = judgement.rule;
  diagnosis.next = judgement.next;
  diagnosis.ports = std::move(sample.traffic);
  return diagnosis;
}

void journal_diagnosis(const Context& context, Journal& journal, Diagnosis& diagnosis, const Sample& sample) {
  Entry entry = context.new_entry(Kind::diagnosis, name_of(diagnosis.verdict));
  entry.run = diagnosis.run;
  entry.ports = sample.ports;
  entry.details["measurement"] =
      Measurement{.running = sample.running, .verdict = diagnosis.verdict, .rule = diagnosis.rule};
  entry.details["diagnosis"] = diagnosis;
  journal.append(entry);
  diagnosis.entry = entry.id;
}

Diagnosis diagnose(const Context& context, const DiagnoseRequest& request) {
  std::optional<NcclResult> nccl = runs_alongside(request) ? std::nullopt : benchmark_result(request, -1);
  Sample sample;
  std::vector<Chain> chains;
  {
    NodeAccess node = NodeAccess::reader(context);
    node.journal();  // a verdict that could not be kept should not cost a benchmark run
    sample = prepare_sample(node, true);
    if (request.switch_model) chains = follow_chains(node, *request.switch_model, request.switch_options);
    add_chain_clues(chains, sample.clues);
  }
  Sampler sampler(context, sample);
  if (runs_alongside(request)) {
    auto benchmark = std::async(std::launch::async, [&] { return benchmark_result(request, STDERR_FILENO); });
    sampler.watch_until([&] { return benchmark.wait_for(Seconds(0)) == std::future_status::ready; });
    nccl = benchmark.get();
  } else {
    context.progress("sampling counters for " + format_duration(request.window));
    sleep_unless_interrupted(request.window);
  }
  sample = sampler.finish();
  Diagnosis diagnosis = conclude_diagnosis(context.config, request, nccl, sample);
  diagnosis.chains = chains;
  Journal journal = context.open_journal();
  journal_diagnosis(context, journal, diagnosis, sample);
  return diagnosis;
}

}  // namespace nictune
