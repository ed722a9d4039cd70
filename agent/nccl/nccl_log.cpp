#include "agent/nccl/nccl_log.h"

#include <unistd.h>

#include <cstring>
#include <vector>

#include "agent/nccl/nccl_runs.h"
#include "knobs/base/error.h"
#include "knobs/base/files.h"

namespace nictune {
namespace {

// Small enough to stay in the processor's cache. A longer line is read in pieces of this size.
constexpr std::size_t kLogBlockBytes = std::size_t{64} << 10U;
constexpr const char* kMakeNcclLog = "nictune diagnose -- mpirun … all_reduce_perf -b 8 -e 8G -f 2";

// Nearly all of a large log is NCCL's debug lines, so these are set aside without being split into words.
class LogSieve {
 public:
  // Returns the unfinished line at the end.
  std::string_view take_lines(std::string_view text) {
    if (!saw_bytes_) starts_with_binary_ = text.find('\0') != std::string_view::npos;
    saw_bytes_ |= !text.empty();
    for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
      saw_newline_ = true;
      take_line(text.substr(0, end));
      text.remove_prefix(end + 1);
    }
    return text;
  }

  void take_line(std::string_view line) {
    if (!saw_newline_ && contains(trim(line), "\r")) saw_bare_return_ = true;
    const auto marker = debug_marker(line);
    if (marker == std::string_view::npos) return runs_.take_line(line);
    saw_debug_line_ = true;
    if (has_padding(line, marker)) runs_.take_interrupted(line.substr(0, marker));
  }

  NcclResult finish(const std::string& name) {
    const bool is_one_line = saw_bare_return_ && !saw_newline_;
    if (auto result = runs_.finish(); result && !is_one_line) return *result;
    const char* cause = !saw_bytes_           ? "it is empty"
                        : starts_with_binary_ ? "it is compressed, binary or UTF-16, not plain text"
                        : is_one_line         ? "its lines end in bare carriage returns"
                        : saw_debug_line_     ? "it has NCCL's debug lines but no table of results"
                                              : "it has no table with a busbw column";
    throw Error(Exit::usage, fmt::format("{}: not the output of nccl-tests: {}", name, cause), kMakeNcclLog);
  }

 private:
  // Where "] NCCL " is. Comparing in line is faster than string_view::find, which calls memcmp.
  static std::size_t debug_marker(std::string_view line) {
    constexpr std::string_view marker = "] NCCL ";
    for (auto at = line.find(']'); at != std::string_view::npos && at + marker.size() <= line.size();
         at = line.find(']', at + 1)) {
      if (std::memcmp(line.data() + at, marker.data(), marker.size()) == 0) return at;
    }
    return std::string_view::npos;
  }

  // Whether two spaces meet before `end`, as they do between a row's columns; srun's padded labels do not count.
  // The inner loop has a fixed length so that it becomes one vector comparison. It may look a little past `end`,
  // which costs no more than a closer look at that line.
  static bool has_padding(std::string_view line, std::size_t end) {
    constexpr std::size_t label_width = 4;
    constexpr std::size_t stride = 16;
    std::size_t at = label_width;
    for (; at < end && at + stride < line.size(); at += stride) {
      const char* letters = line.data() + at;
      unsigned char pairs = 0;
      for (std::size_t i = 0; i < stride; ++i) pairs += (letters[i] == ' ') & (letters[i + 1] == ' ');
      if (pairs != 0) return true;
    }
    return at < end && contains(line.substr(at, end - at), "  ");
  }

  NcclRuns runs_;
  bool saw_bytes_ = false;
  bool starts_with_binary_ = false;
  bool saw_debug_line_ = false;
  bool saw_newline_ = false;
  bool saw_bare_return_ = false;
};

}  // namespace

NcclResult read_nccl_log(int descriptor, const std::string& name, int echo) {
  LogSieve sieve;
  std::vector<char> block(kLogBlockBytes);
  std::size_t kept = 0;
  while (true) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, block.data() + kept, block.size() - kept));
    if (size < 0) throw Error(Exit::usage, fmt::format("cannot read {}: {}", name, std::strerror(errno)), kMakeNcclLog);
    if (size == 0) break;
    const std::string_view text(block.data(), kept + static_cast<std::size_t>(size));
    // The job must be read to its end even if nobody is watching any more.
    if (echo >= 0 && !write_all(echo, text.substr(kept))) echo = -1;
    const std::string_view unfinished = sieve.take_lines(text);
    if (unfinished.size() == block.size()) {
      sieve.take_line(unfinished);
      kept = 0;
    } else {
      kept = unfinished.size();
      std::memmove(block.data(), unfinished.data(), kept);
    }
  }
  sieve.take_line({block.data(), kept});
  return sieve.finish(name);
}

}  // namespace nictune
