#include "agent/cli/text/show.h"

namespace nictune {
namespace {

Cell grade_cell(Grade grade) {
  return grade == Grade::pass   ? Cell("pass", Tone::good)
         : grade == Grade::fail ? Cell("FAIL", Tone::bad)
                                : Cell("unknown", Tone::doubtful);
}

}  // namespace

void show_findings(Page& page, const Findings& findings, std::size_t indent) {
  std::size_t item_width = 0;
  for (const Finding& line : findings) item_width = std::max(item_width, line.item.size());
  for (const Finding& line : findings) {
    Cell grade = grade_cell(line.grade);
    grade.text.resize(7, ' ');
    std::string text = line.found + (line.where.empty() ? "" : " on " + line.where);
    if (line.grade != Grade::pass && !line.wanted.empty()) text += "; wanted " + line.wanted;
    page.table({{grade, fmt::format("{:{}}", line.item, item_width), text}}, indent);
    for (const std::string& command : line.mend) page.command("$ ", command, indent + 9);
  }
}

void show(Page& page, const CheckReport& report) {
  page.say("Checked against " + report.profile + ":");
  show_findings(page, report.findings, 0);
  for (const Chain& chain : report.chains) {
    page.gap();
    page.verbatim(draw_chain(chain));
  }
  page.gap();
  std::vector<Row> rows;
  for (const Finding& line : report.summary) {
    constexpr std::size_t room = 57;  // one line each; the findings above have the rest
    rows.push_back({line.item, grade_cell(line.grade),
                    line.found.size() > room ? line.found.substr(0, room - 3) + "..." : line.found});
  }
  page.table(rows);
}

}  // namespace nictune
