#include "agent/cli/text/page.h"

#include <fmt/color.h>

namespace nictune {
namespace {

constexpr std::size_t kLeastRoom = 16;

std::string painted(const std::string& text, Tone tone) {
  const auto colour = tone == Tone::good  ? fmt::terminal_color::green
                      : tone == Tone::bad ? fmt::terminal_color::red
                                          : fmt::terminal_color::yellow;
  return tone == Tone::plain ? text : fmt::format(fmt::fg(colour), "{}", text);
}

}  // namespace

void Page::say(const std::string& text, std::size_t indent, std::size_t hang) {
  text_ += wrap_beside(std::string(indent, ' '), std::string(indent + hang, ' '), printable(text));
}

void Page::say_each(const Strings& paragraphs) {
  for (const std::string& paragraph : paragraphs) say(paragraph);
}

void Page::command(const std::string& label, const std::string& text, std::size_t indent) {
  if (!text.empty()) text_ += std::string(indent, ' ') + label + printable(text) + "\n";
}

void Page::problems(const Problems& list) {
  for (const Problem& problem : list) {
    say("! " + problem.sentence(), 0, 2);
    command("Try: ", problem.next, 2);
  }
}

void Page::table(const std::vector<Row>& rows, std::size_t indent) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], width_of(printable(row[i].text)));
  }
  for (const Row& row : rows) {
    std::string line(indent, ' ');
    std::size_t column = indent;
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      const std::string text = printable(row[i].text);
      line += painted(text, coloured_ ? row[i].tone : Tone::plain) + std::string(widths[i] + 2 - width_of(text), ' ');
      column += widths[i] + 2;
    }
    const std::string last = printable(row.back().text);
    if (column + width_of(last) <= kPageWidth) {
      line += painted(last, coloured_ ? row.back().tone : Tone::plain);
    } else if (column + kLeastRoom <= kPageWidth) {
      const std::string margin(column, ' ');
      line += wrap_beside(margin, margin, last).substr(column);
    } else {
      const std::string margin(indent + 4, ' ');
      line = line.substr(0, line.find_last_not_of(' ') + 1) + "\n" + wrap_beside(margin, margin, last);
    }
    text_ += line.substr(0, line.find_last_not_of(" \n") + 1) + "\n";
  }
}

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += "\n";
}

}  // namespace nictune
