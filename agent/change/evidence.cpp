#include "agent/change/evidence.h"

#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr Seconds kClockSlack{300};

bool is_young(Time time) { return time.age() < kEvidenceLifetime && time.age() > -kClockSlack; }

void add_journaled(std::vector<Measurement>& found, const Journal& journal, Kind kind, const Ports& ports) {
  const Time oldest{Time::now().unix_seconds - static_cast<std::int64_t>(kEvidenceLifetime.count())};
  for (const EntryId id : journal.find_ids({.kinds = {kind}, .since = oldest})) {
    const Entry entry = journal.get_brief(id).value_or(Entry());
    Measurement measured = entry.details.value("measurement", Json::object());
    if (!is_young(entry.time) || (measured.verdict == Verdict::inconclusive && measured.tried.empty())) continue;
    measured.entry = id;
    measured.run = entry.run;
    measured.time = entry.time;
    measured.ports = entry.ports;
    found.push_back(measured);
    const auto is_covered = [&](const Port& port) { return find_port(entry.ports, port.id) != nullptr; };
    if (kind == Kind::diagnosis && std::ranges::all_of(ports, is_covered)) return;
  }
}

}  // namespace

std::string port_model(const Port& port, const State& running) {
  std::string model = port.board;
  for (const auto& [slot, value] : running.only(port.id)) model += fmt::format(" {}={}", slot.setting->name, value);
  return sha256(model).substr(0, 16);
}

std::vector<Measurement> gather_evidence(const Journal* journal, const Ports& ports, const State& running,
                                         const std::optional<SharedEvidence>& shared) {
  std::vector<Measurement> found;
  if (journal != nullptr) {
    add_journaled(found, *journal, Kind::diagnosis, ports);
    add_journaled(found, *journal, Kind::trial, ports);
  }
  std::ranges::sort(found, std::greater(), &Measurement::entry);
  if (shared && is_young(shared->time)) {
    const Ports alike = filtered(ports, [&](const Port& port) {
      return port.ethernet && shared->port_models.contains(port_model(port, running));
    });
    const auto older = std::ranges::find_if(found, [&](const Measurement& own) { return own.time < shared->time; });
    found.insert(older, {0, shared->run, shared->time, alike, running, shared->verdict, shared->rule});
  }
  return found;
}

}  // namespace nictune
