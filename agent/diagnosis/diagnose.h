#pragma once

#include "agent/diagnosis/sampler.h"
#include "agent/fabric/chain.h"
#include "agent/nccl/nccl_log.h"

namespace nictune {

struct DiagnoseRequest {
  Seconds window{10};
  std::optional<double> expected_busbw;
  // At most one of these four:
  std::optional<double> busbw;
  std::optional<double> performance;
  std::string nccl_log;  // "-" is stdin
  Strings command;

  std::optional<SwitchModel> switch_model;
  SwitchOptions switch_options;
};

struct Diagnosis {
  Verdict verdict = Verdict::inconclusive;
  std::string rule;
  std::string next;
  std::optional<double> busbw;
  std::optional<double> expected_busbw;
  std::optional<double> performance;
  Seconds window{};
  Totals totals;
  Traffic ports;
  std::optional<NcclResult> nccl;
  std::vector<Chain> chains;
  Strings notes;
  EntryId entry = 0;
  std::string run;

  NICTUNE_JSON(Diagnosis, verdict, rule, next, busbw, expected_busbw, performance, window, totals, ports, nccl, chains,
               notes, entry, run)
};

// Samples this node, judges, and journals the verdict.
Diagnosis diagnose(const Context& context, const DiagnoseRequest& request);

// The benchmark's result, whether from a file, from stdin or from running it. Nothing if the request has none.
// A command that fails gives a result with `failure`.
std::optional<NcclResult> benchmark_result(const DiagnoseRequest& request, int echo, Seconds limit = Seconds::max());
bool runs_alongside(const DiagnoseRequest& request);

Diagnosis conclude_diagnosis(const Config& config, const DiagnoseRequest& request,
                             const std::optional<NcclResult>& nccl, Sample sample);

// Makes it evidence for the gate.
void journal_diagnosis(const Context& context, Journal& journal, Diagnosis& diagnosis, const Sample& sample);

}  // namespace nictune
