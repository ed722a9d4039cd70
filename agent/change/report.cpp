#include "agent/change/report.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

void describe_success(const Entry& entry, ChangeReport& report) {
  const std::size_t written = hardware_only(entry.changes).size();
  const std::string verified =
      written == 0 ? "no value had to be written" : count_of(written, "value") + " written and verified";
  report.changed = true;
  if (entry.status == Status::pending) {
    report.headline = fmt::format("Applied as entry {}: {}. It is undone in {} unless you confirm it.", entry.id,
                                  verified, format_duration(entry.details.at("confirm_within")));
    report.next = "nictune confirm";
  } else if (entry.kind == Kind::rollback || entry.kind == Kind::revert) {
    report.headline = fmt::format("Rolled back {} as entry {}: {}.", entry.summary, entry.id, verified);
  } else {
    report.headline = fmt::format("Applied as entry {}: {}.", entry.id, verified);
  }
  if (report.remainder.empty()) return;
  report.exit = Exit::needs_person;
  report.headline += fmt::format(" {} not restored.", count_of(report.remainder.size(), "value"));
  report.next = report.problems.front().next;
}

}  // namespace

ChangeReport report_of(const Entry& transaction) {
  const Json& details = transaction.details;
  const Outcome last = transaction.outcomes.empty() ? Outcome() : transaction.outcomes.back();
  ChangeReport report{.entry = transaction.id,
                      .status = transaction.status,
                      .ports = transaction.ports,
                      .left_out = details.value("left_out", Strings()),
                      .changes = transaction.changes,
                      .gate = details.value("gate", Json()).get<std::optional<GateDecision>>(),
                      .notes = details.value("notes", Strings()),
                      .problems = last.problems,
                      .remainder = last.remainder};
  if (last.details.value("wants_power_cycle", false)) {
    report.notes.emplace_back("The firmware asks for a power cycle: a warm reboot may not load the new flash values.");
  }
  if (transaction.status == Status::applied || transaction.status == Status::pending) {
    describe_success(transaction, report);
  } else if (transaction.status == Status::failed || transaction.status == Status::undone) {
    report.exit = Exit::failed;
    report.headline = fmt::format("Entry {} failed ({}). Every value is as it was before.", transaction.id, last.note);
    report.next = last.problems.empty() ? "nictune status" : last.problems.front().next;
  } else {
    report.exit = Exit::needs_person;
    report.headline = fmt::format(
        "Entry {} failed, and not every value is known to be restored. Mend the cause and "
        "recover; recover --abandon accepts the node as it is.",
        transaction.id);
    report.next = "nictune recover";
  }
  return report;
}

}  // namespace nictune
