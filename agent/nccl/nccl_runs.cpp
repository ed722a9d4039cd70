#include "agent/nccl/nccl_runs.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace nictune {
namespace {

constexpr std::size_t kLongestQuote = 200;

std::string quote_of(std::string_view text) { return printable(trim(text).substr(0, kLongestQuote)); }

// The word after "LABEL :", or "" if there is none; nothing if the line lacks the label.
std::optional<std::string_view> word_after(std::string_view line, std::string_view label) {
  const auto start = line.find(label);
  if (start == std::string_view::npos) return std::nullopt;
  const auto words = split(line.substr(start + label.size()), " \t\r:");
  return words.empty() ? "" : words.front();
}

std::optional<std::string> failure_in(std::string_view line) {
  for (const auto* marker : {"Test NCCL failure", "Test CUDA failure", "Test failure", "Test timeout"}) {
    if (const auto start = line.find(marker); start != std::string_view::npos) return quote_of(line.substr(start));
  }
  return std::nullopt;
}

}  // namespace

// A run that failed before its table, and has no name, may well have been an AllReduce.
bool NcclRuns::OneRun::is_allreduce() const {
  return program.empty() ? has_allreduce_row || result.rows == 0 : contains(program, "all_reduce");
}

void NcclRuns::take_line(std::string_view line) {
  if (!take_row(split(line))) take_remark(line);
}

void NcclRuns::take_interrupted(std::string_view head) {
  auto words = split(head);
  // Drop "[DATE TIME] HOST:PID:TID [DEVICE". The row's last word touches the start of that.
  const auto host = std::find_if(words.rbegin(), words.rend(), [](auto word) { return contains(word, ":"); });
  if (host == words.rend()) return;
  words.erase(host.base(), words.end());
  if (words.size() > 2 && words[words.size() - 2].ends_with(']') && contains(words[words.size() - 3], "[")) {
    words.resize(words.size() - 2);
  }
  const std::string_view joint = words.back();
  words.pop_back();
  if (std::isdigit(static_cast<unsigned char>(joint.front())) || joint.starts_with("-1") || joint.starts_with("N/A")) {
    words.push_back(kLostNcclFigure);
  }
  take_row(words);
}

bool NcclRuns::take_row(NcclRow::Words words) {
  if (auto row = NcclRow::find(words)) {
    end_row();
    if (current_.stage != Stage::table) reach(Stage::table);
    row_ = std::move(row);
    return true;
  }
  return row_ && row_->resume(words);
}

void NcclRuns::take_remark(std::string_view line) {
  if (const auto failure = failure_in(line)) {
    if (current_.stage == Stage::none) reach(Stage::named);
    if (current_.result.failure.empty()) current_.result.failure = *failure;
  } else if (const auto program = word_after(line, "Collective test starting")) {
    reach(Stage::named);
    current_.program = quote_of(*program);
  } else if (contains(line, "nThread") && contains(line, "nGpus")) {
    reach(Stage::configured);
  } else if (contains(line, "algbw") && contains(line, "busbw") && contains(line, "count")) {
    reach(Stage::table);
  } else if (current_.stage < Stage::table) {
    return;
  } else if (const auto count = word_after(line, "Out of bounds values")) {
    current_.stage = std::max(current_.stage, Stage::checked);
    if (contains(line, "FAILED") || parse_number<double>(*count) > 0.0) current_.result.wrong_values = true;
  } else if (const auto average = word_after(line, "Avg bus bandwidth")) {
    current_.stage = Stage::averaged;
    current_.result.average = parse_number<double>(*average);
  }
}

// A stage that the current run has been through belongs to the next run.
void NcclRuns::reach(Stage stage) {
  if (stage <= current_.stage) end_run();
  current_.stage = stage;
}

void NcclRuns::end_row() {
  const auto row = std::exchange(row_, std::nullopt);
  if (!row) return;
  if (!row->complete()) {
    current_.largest_unread_size = std::max(current_.largest_unread_size.value_or(0), row->size());
    return;
  }
  NcclResult& result = current_.result;
  ++result.rows;
  result.wrong_values |= row->has_wrong_values();
  current_.has_allreduce_row |= row->could_be_allreduce();
  if (!result.busbw || row->busbw() >= *result.busbw) {
    result.busbw = row->busbw();
    result.peak_size = row->size();
  }
}

void NcclRuns::end_run() {
  end_row();
  OneRun run = std::exchange(current_, {});
  if (run.stage == Stage::none) return;
  std::string& failure = run.result.failure;
  if (failure.empty() && run.result.wrong_values) failure = "the run computed wrong values";
  if (failure.empty() && run.stage < Stage::checked) failure = "the log ends before the run's closing lines";
  ++runs_;
  if (!failure.empty()) ++failed_runs_;
  if (run.is_allreduce()) {
    chosen_ = std::move(run);
    later_failure_.clear();
    later_wrong_values_ = false;
  } else if (!failure.empty()) {
    later_failure_ = fmt::format("{}: {}", run.program.empty() ? "another collective" : run.program, failure);
    later_wrong_values_ |= run.result.wrong_values;
  }
}

std::optional<NcclResult> NcclRuns::finish() {
  end_run();
  if (runs_ == 0) return std::nullopt;
  NcclResult result = chosen_ ? chosen_->result : NcclResult();
  result.runs = runs_;
  result.wrong_values |= later_wrong_values_;
  if (result.failure.empty()) result.failure = later_failure_;
  if (!chosen_) {
    result.notes.emplace_back("the log has no AllReduce run, so busbw is unknown; run all_reduce_perf");
    return result;
  }
  if (runs_ > 1) result.notes.push_back(fmt::format("the log has {} runs; using the last AllReduce", runs_));
  if (result.failure.empty() && failed_runs_ > 0) {
    result.notes.push_back(count_of(failed_runs_, "earlier run") + " failed");
  }
  if (const auto unread = chosen_->largest_unread_size) {
    // A peak that is too low would blame the fabric for a damaged log.
    if (*unread >= result.peak_size) result.busbw.reset();
    result.notes.push_back(fmt::format("the row for {} bytes is cut short or garbled{}", *unread,
                                       result.busbw ? "" : ", so the peak busbw is unknown"));
  } else if (result.rows == 0 && result.failure.empty()) {
    result.notes.emplace_back("the table has no row that can be read, so busbw is unknown");
  }
  return result;
}

}  // namespace nictune
