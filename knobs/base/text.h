#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nictune {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);

// The non-empty pieces between any of the separators. They point into `text`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\r\n");

template <class Range>
std::string join(const Range& parts, std::string_view separator = ", ") {
  return fmt::format("{}", fmt::join(parts, separator));
}

// The whole of `text` as a finite decimal number, or nothing.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

// "1 port", "8 ports".
std::string count_of(std::size_t count, std::string_view noun);

// Control characters become visible escapes, so that users' text cannot drive a terminal or forge a log line.
std::string printable(std::string_view text);

constexpr std::size_t kPageWidth = 80;
std::size_t width_of(std::string_view text);
// Fills lines of the page's width, each after its margin. A word that is longer than a line breaks, at a comma if it
// can.
std::string wrap_beside(const std::string& first_margin, const std::string& margin, std::string_view text);

// The word as it has to be typed in a shell.
std::string shell_word(std::string_view word);

// " (did you mean X?)" if one of `known` is close to `typed`, else "".
std::string suggestion(std::string_view typed, const Strings& known);

// Orders mlx5_2 before mlx5_10.
bool natural_less(const std::string& left, const std::string& right);

// Names that differ in their last number, as ClusterShell writes them: "mlx5_[0,3-6],eth0".
std::string fold_names(const Strings& names);

}  // namespace nictune
