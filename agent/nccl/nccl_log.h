#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "knobs/base/json.h"
#include "knobs/base/text.h"

namespace nictune {

// What a log of nccl-tests says about its last AllReduce run. A failed run can have figures too: look at `failure`
// before you trust them.
struct NcclResult {
  std::optional<double> busbw;  // peak of the out-of-place column, GB/s; if it is unknown, `failure` or a note says why
  std::uint64_t peak_size = 0;  // bytes of the message that reached the peak
  std::uint64_t rows = 0;       // of that run
  std::optional<double> average;  // over all sizes, so no measure of the fabric
  std::uint64_t runs = 0;         // in the whole log, of any collective
  bool wrong_values = false;      // implies a failure
  std::string failure;            // empty unless that run, or one after it, failed
  Strings notes;

  bool operator==(const NcclResult&) const = default;
  NICTUNE_JSON(NcclResult, busbw, peak_size, rows, average, runs, wrong_values, failure, notes)
};

// Reads a file or pipe to its end in constant memory, copying the bytes to `echo` unless that is -1.
// Throws Error(Exit::usage), which quotes none of the input, if this is not the output of nccl-tests.
NcclResult read_nccl_log(int descriptor, const std::string& name, int echo = -1);

}  // namespace nictune
