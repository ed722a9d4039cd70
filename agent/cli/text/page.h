#pragma once

#include "knobs/observation.h"

namespace nictune {

enum class Tone { plain, good, doubtful, bad };

struct Cell {
  Cell(std::string given = "", Tone shade = Tone::plain) : text(std::move(given)), tone(shade) {}
  Cell(const char* given) : text(given) {}

  std::string text;
  Tone tone = Tone::plain;
};
using Row = std::vector<Cell>;

// Text for an 80-column terminal. Everything that goes in is made printable.
class Page {
 public:
  explicit Page(bool coloured = false) : coloured_(coloured) {}

  // Lines after the first are indented by `hang` more.
  void say(const std::string& text, std::size_t indent = 0, std::size_t hang = 0);
  void say_each(const Strings& paragraphs);
  // Never wrapped, so that it can be copied.
  void command(const std::string& label, const std::string& text, std::size_t indent = 0);
  void problems(const Problems& list);
  // The last column wraps; if it has too little room, it goes below its row.
  void table(const std::vector<Row>& rows, std::size_t indent = 0);
  // Text that is laid out already, and holds nothing of a user's.
  void verbatim(const std::string& text) { text_ += text; }
  // One empty line, unless there is one or nothing precedes it.
  void gap();

  const std::string& text() const { return text_; }

 private:
  bool coloured_;
  std::string text_;
};

}  // namespace nictune
