#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "agent/nccl/nccl_log.h"
#include "agent/nccl/nccl_row.h"

namespace nictune {

// Divides the lines of a log into runs, and keeps only the current run and the last AllReduce.
class NcclRuns {
 public:
  void take_line(std::string_view line);

  // What stood in front of a debug line's "] NCCL ", which may be a piece of a row.
  void take_interrupted(std::string_view head);

  // Empty if no line came from nccl-tests.
  std::optional<NcclResult> finish();

 private:
  // In the order in which a run prints them.
  enum class Stage { none, named, configured, table, checked, averaged };

  struct OneRun {
    Stage stage = Stage::none;
    std::string program;  // only newer versions print it
    bool has_allreduce_row = false;
    std::optional<std::uint64_t> largest_unread_size;
    NcclResult result;

    bool is_allreduce() const;
  };

  void take_remark(std::string_view line);
  bool take_row(NcclRow::Words words);
  void reach(Stage stage);
  void end_row();
  void end_run();

  OneRun current_;
  std::optional<NcclRow> row_;
  std::optional<OneRun> chosen_;
  std::uint64_t runs_ = 0;
  std::uint64_t failed_runs_ = 0;
  std::string later_failure_;  // of other collectives since the chosen run
  bool later_wrong_values_ = false;
};

}  // namespace nictune
