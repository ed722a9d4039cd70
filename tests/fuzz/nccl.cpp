#include "agent/nccl/nccl_log.h"
#include "knobs/base/files.h"
#include "tests/fuzz/fuzz.h"

void nictune::fuzz(std::string_view input) {
  const NcclResult result = read_nccl_log(memory_file(input).get(), "input");
  require(!result.wrong_values || !result.failure.empty());
  require(result.busbw ? *result.busbw >= 0 : !result.failure.empty() || !result.notes.empty());
}
