#include "agent/nccl/nccl_row.h"

#include <algorithm>
#include <array>
#include <utility>

#include "knobs/base/ranges.h"
#include "knobs/base/text.h"

namespace nictune {
namespace {

// Each group is: time, algbw, busbw, #wrong.
constexpr std::size_t kGroup = 4;
constexpr std::size_t kBothGroups = 2 * kGroup;
constexpr std::size_t kBusbw = 2;
constexpr std::size_t kWrong = 3;

constexpr std::array<std::string_view, 6> kReductions = {"sum", "prod", "max", "min", "avg", "mulsum"};

std::optional<std::uint64_t> bytes_of_type(std::string_view type) {
  constexpr std::array<std::pair<std::string_view, std::uint64_t>, 14> types = {{{"float", 4},
                                                                                 {"half", 2},
                                                                                 {"bfloat16", 2},
                                                                                 {"double", 8},
                                                                                 {"char", 1},
                                                                                 {"int", 4},
                                                                                 {"int8", 1},
                                                                                 {"uint8", 1},
                                                                                 {"int32", 4},
                                                                                 {"uint32", 4},
                                                                                 {"int64", 8},
                                                                                 {"uint64", 8},
                                                                                 {"f8e4m3", 1},
                                                                                 {"f8e5m2", 1}}};
  for (const auto& [name, bytes] : types) {
    if (name == type) return bytes;
  }
  return std::nullopt;
}

bool is_figure(std::string_view word) {
  return word == "N/A" || word == kLostNcclFigure || parse_number<double>(word).has_value();
}

// Not a number, so that it is neither N/A nor a count of wrong values.
std::optional<double> figure_in(std::string_view word) {
  return word == kLostNcclFigure ? std::nan("") : parse_number<double>(word);
}

}  // namespace

std::optional<NcclRow> NcclRow::find(Words words) {
  for (std::size_t type = 2; type < words.size(); ++type) {
    const auto element_bytes = bytes_of_type(words[type]);
    if (!element_bytes) continue;
    const std::string_view first = words[type - 2];  // a wide size touches the launcher's prefix
    const auto size = parse_number<std::uint64_t>(first.substr(first.rfind(':') + 1));
    const auto count = parse_number<std::uint64_t>(words[type - 1]);
    if (!size || !count) continue;

    NcclRow row;
    row.size_ = *size;
    Words rest = words.subspan(type + 1);
    if (!rest.empty() && !is_figure(rest.front())) {
      row.reduces_whole_message_ = includes(kReductions, rest.front()) && *size == *count * *element_bytes;
      rest = rest.subspan(1);
    }
    for (; !rest.empty() && is_figure(rest.front()); rest = rest.subspan(1)) {
      row.figures_.push_back(figure_in(rest.front()));
    }
    return row;
  }
  return std::nullopt;
}

bool NcclRow::resume(Words words) {
  const auto figures =
      static_cast<std::size_t>(std::find_if_not(words.rbegin(), words.rend(), is_figure) - words.rbegin());
  if (figures < kGroup || figures_.size() >= kBothGroups) return false;
  const std::size_t room = figures_.size() < kGroup ? kBothGroups : kGroup;
  for (const auto word : words.last(std::min(figures / kGroup * kGroup, room))) figures_.push_back(figure_in(word));
  return true;
}

bool NcclRow::complete() const {
  if (figures_.size() != kBothGroups && figures_.size() != kBothGroups + 1) return false;
  // A row that lost its last column has a root of -1 where the time should be.
  return figure(0).value_or(-1) >= 0 && figure(kBusbw).value_or(-1) >= 0;
}

NcclRow::Figure NcclRow::figure(std::size_t column) const { return figures_[figures_.size() - kBothGroups + column]; }

double NcclRow::busbw() const { return *figure(kBusbw); }

// The old layout has the largest rounding error in this column, which is below 1 in a good run.
bool NcclRow::has_wrong_values() const { return figure(kWrong) >= 1.0 || figure(kGroup + kWrong) >= 1.0; }

// ReduceScatter counts one rank's share, Reduce has a root, and SendRecv cannot check its in-place results.
bool NcclRow::could_be_allreduce() const {
  const bool has_root = figures_.size() > kBothGroups && figures_.front() >= 0.0;
  const bool checks_only_out_of_place = figure(kWrong) >= 0.0 && !figure(kGroup + kWrong);
  return reduces_whole_message_ && !has_root && !checks_only_out_of_place;
}

}  // namespace nictune
