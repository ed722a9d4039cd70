#include "knobs/base/text.h"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstring>
#include <map>
#include <numeric>
#include <set>

namespace nictune {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; }

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == right[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

// Ordered by width first, so that "09" and "9" stay apart.
using Numerals = std::set<std::pair<std::size_t, std::string>>;

std::string fold_numerals(const Numerals& numerals) {
  Strings ranges;
  for (auto first = numerals.begin(); first != numerals.end();) {
    auto last = first;
    auto next = std::next(first);
    const auto successor = [&] { return fmt::format("{:0{}}", std::stoull(last->second) + 1, first->first); };
    while (next != numerals.end() && next->second == successor()) last = next++;
    ranges.push_back(first == last ? first->second : first->second + "-" + last->second);
    first = next;
  }
  return numerals.size() == 1 ? ranges.front() : "[" + join(ranges, ",") + "]";
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lowered;
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string shown;
  unsigned char previous = 0;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (previous == 0xc2 && byte >= 0x80 && byte < 0xa0) {  // a C1 control, in UTF-8
      shown.pop_back();
      shown += fmt::format("\\u{:04x}", byte);
    } else if (byte < 0x20 || byte == 0x7f) {
      shown += letter == '\n' ? "\\n" : fmt::format("\\x{:02x}", byte);
    } else {
      shown += letter;
    }
    previous = byte;
  }
  return shown;
}

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string wrap_beside(const std::string& first_margin, const std::string& margin, std::string_view text) {
  std::string lines;
  do {
    const std::string& start = lines.empty() ? first_margin : margin;
    std::size_t end = 0;
    for (std::size_t used = width_of(start); end < text.size() && (used < kPageWidth || !starts_character(text[end]));
         ++end) {
      used += starts_character(text[end]) ? 1 : 0;
    }
    if (const std::size_t space = text.rfind(' ', end), comma = text.rfind(',', end - 1); end < text.size()) {
      end = space != std::string_view::npos ? space : comma != std::string_view::npos ? comma + 1 : end;
    }
    lines.append(start).append(trim(text.substr(0, end))).append("\n");
    text = trim(text.substr(end));
  } while (!text.empty());
  return lines;
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) || std::strchr("%+,-./:=@_", letter); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string suggestion(std::string_view typed, const Strings& known) {
  const std::string wanted = lower(typed);
  const auto distance = [&](const std::string& name) { return edit_distance(wanted, lower(name)); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() || distance(*nearest) > std::max<std::size_t>(2, wanted.size() / 2)) return "";
  return fmt::format(" (did you mean {}?)", *nearest);
}

bool natural_less(const std::string& left, const std::string& right) {
  return strverscmp(left.c_str(), right.c_str()) < 0;
}

std::string fold_names(const Strings& names) {
  std::map<std::pair<std::string, std::string>, Numerals> families;
  std::set<std::string> unnumbered;
  for (const std::string& name : names) {
    const std::size_t end = name.find_last_of(kDigits) + 1;  // npos + 1 is 0
    const std::size_t start = end == 0 ? 0 : name.find_last_not_of(kDigits, end - 1) + 1;
    if (end == 0 || end - start > 18) {
      unnumbered.insert(name);
    } else {
      families[{name.substr(0, start), name.substr(end)}].emplace(end - start, name.substr(start, end - start));
    }
  }
  Strings parts(unnumbered.begin(), unnumbered.end());
  for (const auto& [around, numerals] : families) {
    parts.push_back(around.first + fold_numerals(numerals) + around.second);
  }
  std::ranges::sort(parts, natural_less);
  return join(parts, ",");
}

}  // namespace nictune
