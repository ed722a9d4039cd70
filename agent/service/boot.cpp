#include "agent/service/boot.h"

#include "agent/change/apply.h"
#include "agent/change/recovery.h"
#include "agent/change/timer.h"
#include "agent/change/transaction.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// The entry that last changed each slot of the layers.
class LastWriters {
 public:
  LastWriters(const Journal* journal, std::initializer_list<Layer> layers) {
    if (journal == nullptr) return;
    BriefEntries& entries = entries_.emplace(*journal);
    for (const Layer layer : layers) {
      for (const auto& [change, id] : journal->last_changes(layer, {Status::failed})) {
        by_slot_[change.slot()] = &entries[id];
      }
    }
  }

  const Entry* operator[](const Slot& slot) const { return lookup(by_slot_, slot).value_or(nullptr); }

 private:
  std::optional<BriefEntries> entries_;
  std::map<Slot, const Entry*> by_slot_;
};

// An external entry has a reason only if a new card or firmware explains it.
bool is_another_writer(const Entry* entry) {
  return entry != nullptr && entry->kind == Kind::external && entry->reason.empty();
}

}  // namespace

std::optional<std::string> record_staged_values(NodeAccess& node, const Observation& seen, const Ports& ports) {
  if (!node.has_journal()) return std::nullopt;
  Journal& journal = node.journal();
  const std::string boot_id = node.context.root.boot_id();
  const Json memo = journal.memo("staged");
  if (!memo.is_null() && memo.at("boot_id") == boot_id) return std::nullopt;
  const EntryId loaded_before = memo.is_null() ? 0 : memo.at("loaded_up_to").get<EntryId>();

  const LastWriters writers(&journal, {Layer::next_boot});
  EntryId newest = 0;
  Changes ignored;
  for (const auto& [slot, value] : seen.values.only(Layer::next_boot)) {
    const Entry* writer = writers[slot];
    const auto current = lookup(seen.values, slot.in(Layer::current));
    if (writer == nullptr || writer->boot_id == boot_id || writer->id <= loaded_before || !current) continue;
    newest = std::max(newest, writer->id);
    if (current != value) ignored.push_back(change_of(slot, *current, value));
  }
  if (newest == 0) return std::nullopt;

  const Ports stale =
      filtered(ports, [&](const Port& port) { return includes(mapped(ignored, &Change::port), port.id); });
  Entry entry = node.context.new_entry(
      Kind::reboot, ignored.empty() ? "staged values became current" : "staged values did not become current");
  entry.ports = ports;
  if (!ignored.empty()) {
    entry.reason =
        fmt::format("{} ignored the reboot ({}): power cycle the node", fold_ports(stale), describe_changes(ignored));
  }
  journal.atomically([&] {
    journal.append(entry);
    journal.set_memo("staged", {{"boot_id", boot_id}, {"loaded_up_to", ignored.empty() ? newest : loaded_before}});
  });
  return "After the reboot, " + entry.summary + (ignored.empty() ? "." : "; " + entry.reason + ".");
}

State lost_at_boot(NodeAccess& node, const Ports& ports, const State& flash, Observation& seen) {
  Desired lasting = desired_state(node);
  const State for_this_boot = lasting.effective.only(Layer::desired_live);
  std::erase_if(lasting.effective,
                [&](const auto& item) { return for_this_boot.contains(item.first.in(Layer::desired_live)); });
  const State wanted = within_scope(resolve_defaults(wanted_by(lasting, ports), {.values = flash}), Scope::live_only);
  Query query{.running = query_for(wanted).running};
  query.running.merge(settings_with({Role::companion}));
  seen = node.observe(ports, query);
  const Journal* journal = node.journal_if_any();
  if (journal != nullptr && pending_entry(*journal)) return {};

  const LastWriters writers(journal, {Layer::next_boot, Layer::live, Layer::qos});
  const std::string boot_id = node.context.root.boot_id();
  return filtered(wanted, [&](const auto& item) {
    const auto& [slot, value] = item;
    const auto found = lookup(seen.values, slot);
    if (!found || found == value || value == kFactoryDefault) return false;
    const Entry* writer = writers[slot];
    const bool is_since_boot = writer != nullptr && writer->boot_id == boot_id;
    if (is_since_boot && writer->kind != Kind::reboot &&
        (writer->kind != Kind::external || is_another_writer(writer))) {
      return false;
    }
    return slot.layer == Layer::qos ||
           (found == lookup(flash, slot.in(Layer::current)) && !is_another_writer(writers[slot.in(Layer::next_boot)]));
  });
}

ChangeReport restore_after_boot(NodeAccess& node, const Ports& ports, const State& flash) {
  require_recovered(node);
  Observation seen;
  State wanted = lost_at_boot(node, ports, flash, seen);
  const Obstacles busy = disruptions(node.tools, ports, plan_hardware(wanted, seen, ports, Scope::live_only).changes,
                                     "nictune apply --disrupt");
  std::erase_if(wanted, [&](const auto& item) { return busy.contains(item.first); });
  Entry entry = node.context.new_entry(Kind::restore, "the desired state");
  entry.reason = "put back after a boot";
  entry.ports = ports;
  ChangeReport report = wanted.empty() ? ChangeReport() : set_running_values(node, entry, wanted, seen, std::nullopt);
  extend(report.problems, summarize(busy, ports));
  return report;
}

}  // namespace nictune
