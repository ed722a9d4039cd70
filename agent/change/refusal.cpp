#include "agent/change/refusal.h"

namespace nictune {

void refuse(ChangeReport& report, const Error& error) {
  report.exit = error.exit();
  report.headline = fmt::format("Refused: {}. Nothing has changed.", error.what());
  report.next = error.next();
  report.changed = false;
}

ChangeReport journal_any_refusal(NodeAccess& node, Entry asked, const std::function<ChangeReport()>& attempt) {
  ChangeReport report;
  try {
    report = attempt();
  } catch (const Error& error) {
    if (error.exit() != Exit::refused) throw;
    refuse(report, error);
  }
  if (report.exit != Exit::refused) return report;
  asked.summary = name_of(asked.kind) + " " + asked.summary;
  asked.kind = Kind::refusal;
  asked.ports = report.ports;
  asked.details.update(
      {{"refused", report.headline}, {"gate", report.gate}, {"planned", describe_changes(report.changes)}});
  try {
    node.journal().append(asked);
    report.entry = asked.id;
  } catch (const Error& error) {
    report.problems.push_back({"", std::string("the refusal is not journaled: ") + error.what(), error.next()});
  }
  return report;
}

}  // namespace nictune
