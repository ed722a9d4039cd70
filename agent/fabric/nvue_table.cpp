#include "agent/fabric/nvue_table.h"

#include <algorithm>
#include <array>

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr std::size_t kMostColumns = 16;
constexpr std::size_t kLongestValuePath = 200;

// Other lists, such as the buffer pools, may have any layout.
constexpr std::array<std::string_view, 4> kHeadingsRead = {"dscp", "scheduler-weight", "deadlock-count", "ecn"};

bool is_rule(std::string_view line, char letter) {
  return contains(line, std::string(2, letter)) &&
         line.find_first_not_of(std::string(" \t") + letter) == std::string_view::npos;
}

// The rule under the headings gives the columns; the headings themselves are sometimes out of line.
class ColumnLayout {
 public:
  ColumnLayout(std::string_view rule, const SavedPlace& place) {
    for (const auto dashes : split(rule)) starts_.push_back(static_cast<std::size_t>(dashes.data() - rule.data()));
    if (starts_.size() > kMostColumns) place.refuse(fmt::format("more than the limit of {} columns", kMostColumns));
  }

  std::size_t size() const { return starts_.size(); }
  std::size_t indent() const { return starts_.front(); }

  std::vector<std::string_view> cells(std::string_view line, const SavedPlace& place) const {
    std::vector<std::string_view> found;
    for (std::size_t column = 0; column < size(); ++column) {
      const auto start = std::min(starts_[column], line.size());
      if (start > 0 && start < line.size() && line[start - 1] != ' ') refuse_crooked(place);
      found.push_back(trim(line.substr(start, column + 1 < size() ? starts_[column + 1] - start : line.size())));
    }
    return found;
  }

  [[noreturn]] static void refuse_crooked(const SavedPlace& place) {
    place.refuse("this line does not fit the table's columns; save the output without changing its spaces");
  }

 private:
  std::vector<std::size_t> starts_;
};

// A heading, a rule, and the lines up to the next heading or title.
struct TableBlock {
  std::string_view heading;
  ColumnLayout layout;
  std::vector<std::pair<SavedPlace, std::string_view>> lines;
};

std::vector<TableBlock> blocks_of(const SavedOutput& output) {
  std::vector<TableBlock> blocks;
  bool inside = false;
  const auto& lines = output.lines;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view next = index + 1 < lines.size() ? lines[index + 1] : "";
    if (is_rule(next, '-') && split(next).size() > 1) {
      if (contains(lines[index], "\xc2\xa0")) ColumnLayout::refuse_crooked(output.place_of(index));  // no-break space
      blocks.push_back({lines[index], ColumnLayout(next, output.place_of(index + 1)), {}});
      inside = true;
      ++index;
    } else if (is_rule(next, '=')) {
      inside = false;
    } else if (inside && !lines[index].empty()) {
      blocks.back().lines.emplace_back(output.place_of(index), lines[index]);
    }
  }
  return blocks;
}

NvueCells values_in(const TableBlock& block, const std::vector<std::string_view>& headings) {
  NvueCells values;
  std::vector<std::pair<std::size_t, std::string>> parents;  // indent and path
  for (const auto& [place, line] : block.lines) {
    const auto cells = block.layout.cells(line, place);
    if (split(cells[0]).size() > 1) ColumnLayout::refuse_crooked(place);
    if (cells[0].empty()) continue;  // a description that wrapped
    const auto indent = line.find_first_not_of(' ');
    while (!parents.empty() && parents.back().first >= indent) parents.pop_back();
    const std::string path = (parents.empty() ? "" : parents.back().second + "/") + std::string(cells[0]);
    if (path.size() > kLongestValuePath) ColumnLayout::refuse_crooked(place);
    parents.emplace_back(indent, path);
    for (std::size_t column = 1; column < cells.size() && column <= headings.size(); ++column) {
      const bool in_force = headings[column - 1] == "operational" || headings[column - 1] == "applied";
      if (in_force && !cells[column].empty()) values.try_emplace(path, NvueCell{place, std::string(cells[column])});
    }
  }
  return values;
}

void add_rows(const TableBlock& block, NvueTable& table) {
  if (block.lines.empty()) return;
  const auto headings = mapped(block.layout.cells(block.heading, block.lines.front().first), lower);
  for (const auto& [place, line] : block.lines) {
    if (line.find_first_not_of(" \t") < block.layout.indent()) return;  // such as ssh's closing message
    const auto cells = block.layout.cells(line, place);
    NvueCells& row = table.rows.emplace_back();
    for (std::size_t column = 0; column < cells.size(); ++column) {
      row[headings[column].substr(0, kLongestValuePath)] = {place, std::string(cells[column])};
    }
  }
}

}  // namespace

bool NvueTable::has_column(const std::string& heading) const {
  return std::ranges::any_of(rows, [&](const NvueCells& row) { return row.contains(heading); });
}

std::vector<NvueTable> read_nvue_tables(const SavedOutput& output) {
  std::vector<NvueTable> tables;
  for (const TableBlock& block : blocks_of(output)) {
    const std::string heading = lower(block.heading);
    const auto headings = split(heading);
    const bool starts_table = includes(headings, "operational") || includes(headings, "applied");
    if (starts_table || tables.empty()) {
      // The prompt speaks only of the first table below it.
      tables.push_back({.place = block.lines.empty() ? output.start : block.lines.front().first,
                        .command = tables.empty() ? output.command : std::vector<std::string_view>()});
    }
    if (starts_table) {
      tables.back().values = values_in(block, headings);
    } else if (std::ranges::find_first_of(headings, kHeadingsRead) != headings.end()) {
      add_rows(block, tables.back());
    }
  }
  return tables;
}

}  // namespace nictune
