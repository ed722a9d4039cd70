#include "agent/fabric/saved_output.h"

#include <algorithm>
#include <array>

#include "agent/fabric/port_list.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

using SavedLines = std::vector<std::string_view>;

SavedLines lines_of(std::string_view text) {
  SavedLines lines;
  while (!text.empty()) {
    const auto end = std::min(text.find('\n'), text.size());
    const std::string_view line = text.substr(0, end);
    lines.push_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

// "cumulus@leaf01:mgmt:~$ …", "[me@head ~]$ …", "$ …", or a command with no prompt.
bool is_prompt(std::string_view line) {
  for (const auto* start : {"$ ", "nv show ", "nv config ", "# nv show ", "# nv config "}) {
    if (line.starts_with(start)) return true;
  }
  const std::string_view user = line.substr(0, line.find(line.starts_with('[') ? "] " : " "));
  return contains(user, "@") &&
         (user.ends_with('$') || user.ends_with('#') || contains(user, "]$") || contains(user, "]#"));
}

// "leaf01: " from clush or pdsh, "0: " from srun, "[1,0]<stdout>:" from mpirun.
void remove_labels(SavedLines& lines) {
  const auto is_output = [](std::string_view line) { return !line.empty() && !is_prompt(line); };
  const SavedLines output = filtered(lines, is_output);
  if (output.size() < 2) return;
  std::string_view label = output.front().substr(0, output.front().find(':') + 1);
  const auto all_start_with = [&](std::string_view start) {
    return std::ranges::all_of(output, [&](auto line) { return line.starts_with(start) || line == label; });
  };
  if (split(label).size() != 1 || !all_start_with(label)) return;
  const std::size_t width = label.size() + (all_start_with(std::string(label) + " ") ? 1 : 0);
  for (auto& line : lines) {
    if (line.starts_with(label)) line.remove_prefix(std::min(width, line.size()));
  }
}

}  // namespace

void SavedPlace::refuse(const std::string& cause) const {
  throw file->error(line, printable(cause), "ssh SWITCH nv config show > leaf.yaml; nictune check --switch leaf.yaml");
}

void SavedPlace::refuse_value(std::string_view value, std::string_view expected) const {
  constexpr std::size_t longest_quote = 60;
  refuse(fmt::format("'{}' is not {}", value.substr(0, longest_quote), expected));
}

int SavedPlace::number(std::string_view word, int most) const {
  const auto parsed = parse_number<int>(word);
  if (!parsed || *parsed < 0 || *parsed > most) refuse_value(word, fmt::format("a whole number from 0 to {}", most));
  return *parsed;
}

std::vector<int> SavedPlace::numbers(std::string_view list, int most) const {
  const auto items = expand_nvue_list(list);
  if (!items || std::ssize(*items) > most + 1) refuse_value(list, fmt::format("a list of numbers from 0 to {}", most));
  return mapped(*items, [&](const std::string& item) { return number(item, most); });
}

bool SavedPlace::is_on(std::string_view word) const {
  constexpr std::array<std::string_view, 5> on = {"on", "enable", "enabled", "yes", "true"};
  constexpr std::array<std::string_view, 5> off = {"off", "disable", "disabled", "no", "false"};
  const std::string lowered = lower(word);
  if (!includes(on, lowered) && !includes(off, lowered)) refuse_value(word, "enabled or disabled");
  return includes(on, lowered);
}

std::vector<SavedOutput> split_at_prompts(const UserFile& file) {
  std::string_view text = file.text;
  const SavedPlace whole{&file, 0};
  if (text.size() > kSwitchFileLimitMib << 20U) {
    whole.refuse(fmt::format("larger than the limit of {} MiB", kSwitchFileLimitMib));
  }
  if (text.find('\0') != std::string_view::npos) whole.refuse("compressed, binary or UTF-16; save it as UTF-8 text");
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (trim(text).empty()) whole.refuse("the file is empty");

  SavedLines lines = lines_of(text);
  remove_labels(lines);
  std::vector<SavedOutput> outputs = {{.start = {&file, 1}}};
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (contains(lines[index], "\r")) SavedPlace{&file, index + 1}.refuse("a line ends in a bare carriage return");
    if (contains(lines[index], "\x1b")) {
      SavedPlace{&file, index + 1}.refuse("terminal colour codes; redirect the output to a file");
    }
    if (contains(lines[index], "nv\u00a0")) {
      SavedPlace{&file, index + 1}.refuse("no-break spaces in a command; redirect the output to a file");
    }
    if (is_prompt(lines[index])) {
      const auto words = split(lines[index], " \t'\"$#");
      outputs.push_back({.start = {&file, index + 2}, .command = {std::ranges::find(words, "nv"), words.end()}});
    } else {
      outputs.back().lines.push_back(lines[index]);
    }
  }
  return outputs;
}

}  // namespace nictune
