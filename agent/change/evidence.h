// What diagnoses and trials leave in the journal for the gate.
#pragma once

#include "journal/journal.h"

namespace nictune {

enum class Verdict { inconclusive, not_dcqcn, healthy, under_reacting, over_reacting };
NLOHMANN_JSON_SERIALIZE_ENUM(Verdict, {{Verdict::inconclusive, "inconclusive"},
                                       {Verdict::not_dcqcn, "not-dcqcn"},
                                       {Verdict::healthy, "healthy"},
                                       {Verdict::under_reacting, "under-reacting"},
                                       {Verdict::over_reacting, "over-reacting"}})

enum class TrialResult { same, faster, slower, harmful };
NLOHMANN_JSON_SERIALIZE_ENUM(TrialResult, {{TrialResult::same, "no measurable difference"},
                                           {TrialResult::faster, "faster"},
                                           {TrialResult::slower, "slower"},
                                           {TrialResult::harmful, "brings loss or pauses"}})

struct TriedValues {
  std::string name;
  State values;
  TrialResult result = TrialResult::same;

  NICTUNE_JSON(TriedValues, name, values, result)
};

// A diagnosis, or a trial if it has `tried`.
struct Measurement {
  EntryId entry = 0;
  std::string run;
  Time time;
  Ports ports;
  State running;  // the knobs' values while it measured; in a trial, the baseline
  Verdict verdict = Verdict::inconclusive;
  std::string rule;
  std::vector<TriedValues> tried;

  NICTUNE_JSON(Measurement, running, verdict, rule, tried)
};

// A fleet's diagnosis, offered to nodes that took no part in it.
struct SharedEvidence {
  std::string run;
  Time time;
  Verdict verdict = Verdict::inconclusive;
  std::string rule;
  std::set<std::string> port_models;

  NICTUNE_JSON(SharedEvidence, run, time, verdict, rule, port_models)
};

constexpr Seconds kEvidenceLifetime{7 * 86400};
constexpr const char* kDiagnoseUnderLoad = "nictune diagnose --expected-busbw GBPS -- mpirun ... all_reduce_perf ...";

// The same for two ports of the same hardware and knob values.
std::string port_model(const Port& port, const State& running);

// Conclusive diagnoses and finished trials that are young enough, newest first. It reads no further back than the
// last diagnosis that covers all of `ports`, but for trials.
std::vector<Measurement> gather_evidence(const Journal* journal, const Ports& ports, const State& running,
                                         const std::optional<SharedEvidence>& shared);

}  // namespace nictune
