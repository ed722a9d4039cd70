#include "profiles/toml_file.h"

// Bad input trips some of the parser's assertions just before it reports the error.
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <set>

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr std::size_t kLongestLine = 4096;  // bounds the depth of dotted keys, which toml++ frees recursively

std::optional<std::string> scalar_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{:#}", number->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  return std::nullopt;
}

class Flattener {
 public:
  Flattener(const UserFile& file, const std::string& help) : file_(file), help_(help) {}

  std::vector<TomlItem> run() {
    refuse_long_lines();
    try {
      add_table(toml::parse(file_.text), "");
    } catch (const toml::parse_error& error) {
      throw file_.error(
          error.source().begin.line,
          fmt::format("not TOML in UTF-8 (key = value, text in quotes, # before a comment): {}", error.description()),
          help_);
    }
    std::ranges::stable_sort(items_, {}, &TomlItem::line);
    return items_;
  }

 private:
  void refuse_long_lines() const {
    std::size_t line = 1;
    std::size_t length = 0;
    for (const char letter : file_.text) {
      length = letter == '\n' ? 0 : length + 1;
      line += letter == '\n' ? 1 : 0;
      if (length > kLongestLine) throw file_.error(line, fmt::format("a line of over {} bytes", kLongestLine), help_);
    }
  }

  void add_table(const toml::table& table, const std::string& section) {
    for (const auto& [key, node] : table) {
      TomlItem item{section, std::string(key.str()), node.source().begin.line, {}, node.is_array()};
      if (node.is_table() && section.empty() && !item.key.empty()) {
        add_table(*node.as_table(), lower(item.key));
        continue;
      }
      const auto add_value = [&](const toml::node& value) {
        const auto text = scalar_text(value);
        if (!text) throw file_.error(item.line, item.key + " needs a number or text as its value", help_);
        item.values.push_back(*text);
      };
      if (item.is_list) {
        for (const toml::node& element : *node.as_array()) add_value(element);
      } else {
        add_value(node);
      }
      items_.push_back(item);
    }
  }

  const UserFile& file_;
  const std::string& help_;
  std::vector<TomlItem> items_;
};

std::string describe_unknown(const TomlItem& item, const std::map<std::string, TomlReader>& readers) {
  Strings sections;
  Strings siblings;
  for (const auto& [name, reader] : readers) {
    const std::size_t dot = name.find('.');
    const std::string section = dot == std::string::npos ? "" : name.substr(0, dot);
    const std::string key = name.substr(dot + 1);
    if (key == lower(item.key)) {
      return fmt::format("{} belongs {}", item.key,
                         section.empty() ? "above the first section" : "under [" + section + "]");
    }
    if (!section.empty()) sections.push_back(section);
    if (section == item.section) siblings.push_back(key);
  }
  if (siblings.empty()) return fmt::format("unknown section [{}]{}", item.section, suggestion(item.section, sections));
  const bool may_be_knob = item.section.empty() && readers.contains("knobs.*");
  return fmt::format("unknown key {}{}; {} takes {}{}", item.key, suggestion(lower(item.key), siblings),
                     item.section.empty() ? "the top of the file" : "[" + item.section + "]", join(siblings),
                     may_be_knob ? ", and knobs go under [knobs]" : "");
}

[[noreturn]] void reject_value(const TomlItem& item, const std::string& wanted) {
  throw std::invalid_argument(fmt::format("{} needs {}, not \"{}\"", item.key, wanted, join(item.values)));
}

}  // namespace

std::string TomlItem::name() const { return section.empty() ? lower(key) : section + "." + lower(key); }

std::string TomlItem::text() const {
  if (is_list) throw std::invalid_argument(key + " needs one value, not a list");
  return values.front();
}

bool TomlItem::boolean() const {
  if (lower(text()) != "true" && lower(text()) != "false") reject_value(*this, "true or false");
  return lower(text()) == "true";
}

std::int64_t TomlItem::integer(std::int64_t min, std::int64_t max) const {
  const auto number = parse_number<std::int64_t>(trim(text()));
  if (!number || *number < min || *number > max)
    reject_value(*this, fmt::format("a whole number from {} to {}", min, max));
  return *number;
}

double TomlItem::positive_number() const {
  const auto number = parse_number<double>(trim(text()));
  if (!number || *number <= 0) reject_value(*this, "a number above 0");
  return *number;
}

double TomlItem::share() const {
  const std::string typed = text();
  const auto percent =
      typed.ends_with('%') ? parse_number<double>(trim(typed.substr(0, typed.size() - 1))) : std::nullopt;
  if (!percent || *percent <= 0 || *percent > 100) reject_value(*this, "a percentage such as \"85%\"");
  return *percent / 100;
}

Seconds TomlItem::duration(Seconds least) const {
  const auto parsed = parse_duration(trim(text()));
  if (!parsed || *parsed < least)
    reject_value(*this, fmt::format("a time with its unit, \"{}\" or more", format_duration(least)));
  return *parsed;
}

void read_toml(const UserFile& file, const std::map<std::string, TomlReader>& readers, const std::string& help) {
  std::set<std::string> seen;
  for (const TomlItem& item : Flattener(file, help).run()) {
    auto reader = readers.find(item.name());
    if (reader == readers.end()) reader = readers.find(item.section + ".*");
    if (reader == readers.end()) throw file.error(item.line, describe_unknown(item, readers), help);
    try {
      reader->second(item);
    } catch (const std::invalid_argument& cause) {
      throw file.error(item.line, cause.what(), help);
    }
    if (!seen.insert(item.name()).second) throw file.error(item.line, item.key + " is given twice", help);
  }
}

// JSON's escapes are all TOML's too.
std::string toml_string(const std::string& text) { return to_text(printable(text)); }

}  // namespace nictune
