#include "agent/fabric/nvue_statements.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <span>

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// Aliases let a small document stand for a huge one, so the limits count what it expands to.
constexpr std::size_t kMostExpandedBytes = std::size_t{64} << 20U;
constexpr std::size_t kDeepestNesting = 32;

constexpr std::array<std::string_view, 4> kSubtreesRead = {"interface", "qos", "router", "system"};

// A difference between two configurations says nothing about what it leaves out.
void refuse_if_it_matters(const NvueStatement& unset) {
  if (includes(unset.words, "qos") || includes(unset.words, "mtu") || includes(unset.words, "adaptive-routing")) {
    unset.place.refuse("'unset' belongs to a list of changes, not to a whole configuration");
  }
}

// Splits one command as a shell would. A quoted word may go on over later lines, which moves `index`.
Strings command_words(const SavedOutput& output, std::size_t& index) {
  const SavedPlace start = output.place_of(index);
  Strings words(1);
  for (char quote = 0; index < output.lines.size(); ++index) {
    for (const char letter : output.lines[index]) {
      if (quote != 0 ? letter == quote : letter == '\'' || letter == '"') {
        quote = quote != 0 ? '\0' : letter;
      } else if (quote == 0 && letter == '#' && words.back().empty()) {
        break;
      } else if (quote != 0 || (letter != ' ' && letter != '\t')) {
        words.back() += letter;
      } else if (!words.back().empty()) {
        words.emplace_back();
      }
    }
    if (quote != 0) continue;
    if (words.back().empty()) words.pop_back();
    return words;
  }
  start.refuse("a quotation mark is never closed");
}

void read_commands(const SavedOutput& output, std::size_t first, NvueStatements& statements) {
  for (std::size_t index = first; index < output.lines.size(); ++index) {
    const SavedPlace place = output.place_of(index);
    const std::string_view line = trim(output.lines[index]);
    const Strings words = command_words(output, index);
    if (words.empty()) continue;
    if (words.size() < 3 || words[0] != "nv" || (words[1] != "set" && words[1] != "unset")) {
      place.refuse_value(line, "an `nv set` command");
    }
    NvueStatement statement{place, {words.begin() + 2, words.end()}};
    if (words[1] == "set") {
      statements.push_back(std::move(statement));
    } else {
      refuse_if_it_matters(statement);
    }
  }
}

// JSON is YAML, so this reads both.
class TreeReader {
 public:
  TreeReader(SavedPlace start, SavedConfig& config) : start_(start), config_(config) {}

  // `nv config show` prints a list of a header and a set; the REST API gives the set alone.
  bool read(const YAML::Node& document) {
    if (!document.IsSequence()) return read_part(document);
    bool found = false;
    for (const auto& part : document) found |= read_part(part);
    return found;
  }

  SavedPlace place_of(const YAML::Mark& mark) const {
    return {start_.file, start_.line + static_cast<std::size_t>(std::max(mark.line, 0))};
  }

 private:
  bool read_part(const YAML::Node& part) {
    spend(part, sizeof(NvueStatement) * (part.size() + 1));
    if (!part.IsMap()) return false;
    if (const auto unset = part["unset"]) {
      NvueStatements removed;
      flatten(unset, {}, removed);
      std::ranges::for_each(removed, refuse_if_it_matters);
    }
    const YAML::Node tree = part["set"] ? part["set"] : part;
    if (!tree.IsMap()) return false;
    const bool is_nvue = part["set"] || tree["interface"] || tree["qos"];  // other programs have a "system" too
    bool found = false;
    for (const auto& branch : tree) {
      spend(branch.first, sizeof(NvueStatement));
      if (!includes(kSubtreesRead, branch.first.Scalar()) || !branch.second.IsMap()) continue;
      flatten(branch.second, {branch.first.Scalar()}, config_.statements);
      found = is_nvue;
    }
    return found;
  }

  void flatten(const YAML::Node& node, const Strings& path, NvueStatements& leaves) {
    if (path.size() > kDeepestNesting) {
      place_of(node.Mark()).refuse(fmt::format("nested deeper than the limit of {} levels", kDeepestNesting));
    }
    spend(node, sizeof(NvueStatement) + (node.IsScalar() ? node.Scalar().size() : 0));
    for (const auto& word : path) spend(node, sizeof(std::string) + word.size());
    const auto with = [&](const std::string& word) {
      Strings longer = path;
      longer.push_back(word);
      return longer;
    };
    if (node.IsMap() && node.size() > 0) {
      for (const auto& branch : node) {
        if (branch.first.Scalar() == "<<") place_of(branch.first.Mark()).refuse("NVUE writes no YAML merge keys (<<)");
        flatten(branch.second, with(branch.first.Scalar()), leaves);
      }
    } else {
      leaves.push_back({place_of(node.Mark()), node.IsScalar() ? with(node.Scalar()) : path});
    }
  }

  void spend(const YAML::Node& node, std::size_t bytes) {
    config_.expanded_bytes += bytes;
    if (config_.expanded_bytes <= kMostExpandedBytes) return;
    place_of(node.Mark())
        .refuse(fmt::format("with its aliases expanded, larger than the limit of {} MiB", kMostExpandedBytes >> 20U));
  }

  SavedPlace start_;
  SavedConfig& config_;
};

bool read_tree(const SavedOutput& output, std::size_t first, SavedConfig& config) {
  TreeReader reader(output.place_of(first), config);
  const auto lines = std::span(output.lines).subspan(first);
  for (std::size_t index = 1; index < lines.size(); ++index) {
    // The library would read the first document and drop the others.
    if (lines[index] == "---" || (lines[index] == lines.front() && lines.front().size() == 1)) {
      output.place_of(first + index).refuse("a second document starts here; give each one its own file");
    }
  }
  // The library rejects the surrogate pairs in which JSON writes an emoji. They occur only in text that is not read.
  std::string text = join(lines, "\n");
  for (auto at = text.find("\\u"); at != std::string::npos; at = text.find("\\u", at + 2)) {
    if (text[at + 2] == 'd' || text[at + 2] == 'D') text[at + 2] = '0';
  }
  try {
    return reader.read(YAML::Load(text));
  } catch (const YAML::Exception& error) {
    reader.place_of(error.mark).refuse("not valid YAML or JSON: " + error.msg);
  }
}

bool starts_commands(std::string_view line) {
  const auto words = split(line);
  return words.size() > 1 && words[0] == "nv" && (words[1] == "set" || words[1] == "unset");
}

bool starts_tree(std::string_view line) {
  line = trim(line);
  if (line.starts_with('{') || line == "[" || line.starts_with("[{")) return true;
  const auto words = split(line, " -:\"'");
  return contains(line, ":") && !words.empty() &&
         (words[0] == "header" || words[0] == "set" || words[0] == "unset" || includes(kSubtreesRead, words[0]));
}

}  // namespace

bool NvueStatement::starts_with(std::string_view pattern) const {
  for (const std::string& word : words) {
    const std::string_view wanted = pattern.substr(0, pattern.find(' '));
    if (wanted != "*" && wanted != word) return false;
    if (wanted.size() == pattern.size()) return true;
    pattern.remove_prefix(wanted.size() + 1);
  }
  return false;
}

// Whatever comes before the first line of a configuration is a login banner.
bool read_nvue_statements(const SavedOutput& output, SavedConfig& config) {
  for (std::size_t index = 0; index < output.lines.size(); ++index) {
    if (starts_tree(output.lines[index])) return read_tree(output, index, config);
    if (starts_commands(output.lines[index])) {
      read_commands(output, index, config.statements);
      return true;
    }
  }
  return false;
}

}  // namespace nictune
