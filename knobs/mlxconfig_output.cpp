#include "knobs/mlxconfig_output.h"

#include <set>

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// An empty column is `New`.
using TableColumns = std::vector<std::optional<Layer>>;

// Columns move and overflow from version to version, so only their order is used.
TableColumns parse_columns(std::string_view header) {
  TableColumns columns;
  for (const std::string_view word : split(header)) {
    if (word == "Default") columns.emplace_back(Layer::factory);
    if (word == "Current") columns.emplace_back(Layer::current);
    if (word == "Next") columns.emplace_back(Layer::next_boot);
    if (word == "New") columns.emplace_back();
  }
  return columns;
}

// "300" or "True(1)".
std::optional<Value> parse_cell(std::string_view cell) {
  const auto value = parse_number<std::uint32_t>(cell.substr(cell.rfind('(') + 1));
  return value ? std::optional<Value>(*value) : std::nullopt;
}

bool is_footer(std::string_view line) {
  return line.starts_with("The '") || line.starts_with("Apply") || line.starts_with("-I-") || line.starts_with("-W-");
}

}  // namespace

MlxconfigOutput parse_mlxconfig(std::string_view text) {
  MlxconfigOutput output;
  TableColumns columns;
  std::set<std::string> contradicted;
  for (const std::string_view untrimmed : split(text, "\n")) {
    const std::string_view line = trim(untrimmed);
    output.applied |= line.starts_with("Applying... Done!");
    output.wants_power_cycle |= line.starts_with("-I-") && contains(line, "power cycle");
    if (const auto at = line.find("-E-"); at != std::string_view::npos) {
      output.errors.emplace_back(trim(line.substr(at + 3)));
    } else if (line.starts_with("Configurations:")) {
      columns = parse_columns(line);
    } else if (!columns.empty() && !line.empty() && !is_footer(line)) {
      auto words = split(line, "* \t)");  // a wide cell can touch the next, so ")" ends one too
      MlxconfigOutput::Row row{.read_only = !words.empty() && words.front() == "RO"};
      if (row.read_only) words.erase(words.begin());
      if (words.size() != columns.size() + 1) {
        output.garbled.emplace_back(line);
        continue;
      }
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const auto value = parse_cell(words[i + 1]);
        if (!columns[i]) row.proposed = value;
        if (columns[i] && value) row.values[*columns[i]] = *value;
      }
      const std::string name(words.front());
      if (output.rows.emplace(name, row).first->second != row) {
        contradicted.insert(name);
        output.garbled.emplace_back(line);
      }
    }
  }
  for (const std::string& name : contradicted) output.rows.erase(name);
  return output;
}

}  // namespace nictune
