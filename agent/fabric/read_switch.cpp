#include <algorithm>
#include <tuple>

#include "agent/fabric/nvue_config.h"
#include "agent/fabric/nvue_shown.h"
#include "agent/fabric/port_list.h"
#include "agent/fabric/switch.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr std::size_t kMostTables = 4096;
constexpr std::size_t kMostTableRows = 256;

// What a table is about: one port, or else every port that uses a profile.
struct TableSubject {
  std::string port;
  ShownKind kind;
  std::string profile;

  // Tables of the whole switch sort first, so that those of single ports overrule them.
  bool operator<(const TableSubject& other) const {
    return std::tie(port, kind, profile) < std::tie(other.port, other.kind, other.profile);
  }
};

std::string argument_after(const NvueTable& table, std::string_view keyword) {
  const auto found = std::ranges::find(table.command, keyword);
  if (table.command.end() - found < 2 || found[1].find_first_of("-|>") == 0) return "";
  return std::string(found[1]);
}

// "leaf01-swp3-status.txt".
std::string port_in_file_name(std::string_view path) {
  const auto ports = filtered(split(path.substr(path.rfind('/') + 1), "-_. "), is_front_panel);
  return ports.size() == 1 ? std::string(ports.front()) : "";
}

class SavedSwitch {
 public:
  void read(const UserFile& file) {
    bool understood = false;
    for (const SavedOutput& output : split_at_prompts(file)) {
      const bool printed = std::ranges::any_of(output.lines, [](auto line) { return !line.empty(); });
      if (read_output(output)) {
        understood = true;
      } else if (printed && includes(output.command, "show")) {
        output.start.refuse("this command printed neither a configuration nor a table that nictune reads");
      }
    }
    if (understood) return;
    SavedPlace{&file, 0}.refuse(
        "not from a Cumulus switch: neither `nv config show` (YAML, JSON or commands) nor a table of `nv show`");
  }

  SwitchModel model() const {
    SwitchModel model = configured_ ? configured_switch(config_.statements) : SwitchModel();
    for (const auto& [subject, table] : tables_) {
      model.says_enable_on |= table.values.contains("enable");
      if (!subject.port.empty()) {
        learn_from_table(table, subject.kind,
                         model.ports.try_emplace(subject.port, model.any_other_port).first->second);
        continue;
      }
      const auto learn = [&, &about = subject, &shown = table](SwitchPort& port) {
        if (about.profile.empty() || about.profile == port.ecn.name) learn_from_table(shown, about.kind, port);
      };
      learn(model.any_other_port);
      for (auto& [name, port] : model.ports) learn(port);
    }
    return model;
  }

 private:
  bool read_output(const SavedOutput& output) {
    // The JSON and YAML of `nv show` hold a part of the tree, which would pass for a whole configuration.
    const bool shows_state = output.command.size() > 1 && output.command[1] == "show";
    if (!shows_state && read_nvue_statements(output, config_)) return configured_ = true;
    const auto tables = read_nvue_tables(output);
    for (const NvueTable& table : tables) add(table);
    return !tables.empty();
  }

  void add(const NvueTable& table) {
    if (tables_.size() >= kMostTables || table.rows.size() > kMostTableRows) {
      table.place.refuse(fmt::format("more than the limit of {} tables, of {} rows each", kMostTables, kMostTableRows));
    }
    const TableSubject subject = subject_of(table);
    const auto [known, added] = tables_.try_emplace(subject, table);
    if (!added && (known->second.values != table.values || known->second.rows != table.rows)) {
      table.place.refuse(fmt::format("differs from the same table in {}: give one table for each port of one switch",
                                     known->second.place.file->name));
    }
  }

  TableSubject subject_of(const NvueTable& table) {
    const ShownKind kind = kind_of_table(table);
    std::string port = argument_after(table, "interface");
    if (!port.empty() && !is_front_panel(port)) table.place.refuse_value(port, "one switch port, such as swp1");
    if (kind == ShownKind::switch_roce) return {"", kind, ""};
    if (kind == ShownKind::congestion_control && port.empty()) {
      const std::string profile = argument_after(table, "congestion-control");
      return {"", kind, profile.empty() ? kGlobalQosProfile : profile};
    }
    if (port.empty()) port = port_in_file_name(table.place.file->name);
    if (port.empty()) {
      // The first unnamed table of each kind is about one port, the second about another.
      const int number = ++unnamed_tables_[kind];
      port = number == 1 ? std::string(kUnnamedPort) : fmt::format("{} {}", kUnnamedPort, number);
    }
    return {port, kind, ""};
  }

  bool configured_ = false;
  SavedConfig config_;
  std::map<TableSubject, NvueTable> tables_;
  std::map<ShownKind, int> unnamed_tables_;
};

}  // namespace

SwitchModel read_switch(const std::vector<UserFile>& files) {
  SavedSwitch saved;
  for (const UserFile& file : files) saved.read(file);
  return saved.model();
}

}  // namespace nictune
