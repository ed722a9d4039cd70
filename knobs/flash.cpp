#include "knobs/flash.h"

#include <sys/stat.h>
#include <unistd.h>

#include "knobs/base/ranges.h"
#include "knobs/mlxconfig_output.h"

namespace nictune {
namespace {

std::optional<Path> flash_tool(const Root& root) {
  auto tool = find_tool(root, "mlxconfig");
  return tool ? tool : find_tool(root, "mstconfig");
}

Obstacle no_flash_tool() {
  return {"neither mlxconfig (NVIDIA MFT) nor mstconfig (mstflint) is installed", "apt install mstflint"};
}

Obstacle read_only_card(const Port& port) {
  return {
      "the card's settings are read-only, as on a zero-trust BlueField or a restricted host (mstconfig 4.21 then "
      "calls every knob unsupported). Grant this host the privilege from the card's Arm side or its BMC",
      fmt::format("mstprivhost -d {} query", port.pci)};
}

std::string tool_address(const Ports& card) {
  const auto given = std::ranges::find_if(card, [](const Port& port) { return !port.mst_name.empty(); });
  return given == card.end() ? card.front().pci : given->mst_name;
}

Obstacle explain_failure(const Tools& tools, const Ports& card, const Output& run, const MlxconfigOutput& output) {
  const std::string tool = flash_tool_name(tools.root);
  const std::string said = output.errors.empty() ? run.complaint() : output.errors.front();
  if (!run.status) {
    return {fmt::format("{} has not answered within {}. It is left running: a signal could leave the card's "
                        "semaphore held",
                        tool, format_duration(tools.timeout)),
            "nictune recover", Obstacle::Kind::overdue};
  }
  if (contains(said, "NV access registers")) {
    return {
        "the card's semaphore is held: another tool is using the card, or one was killed while it did. If none is "
        "running, only a reboot frees it",
        "pgrep -a 'mlx|mst|flint'"};
  }
  if (contains(said, "Read only")) return read_only_card(card.front());
  if (geteuid() != 0 && !tools.root.is_rehearsal()) return {tool + " needs root", "sudo nictune status"};
  if (tools.root.locked_down()) {
    return {fmt::format("kernel lockdown (Secure Boot) keeps {} from the card ({}). Load the signed mstflint_access "
                        "module; with MFT, run mst start and give /dev/mst names to --devices",
                        tool, said),
            "modprobe mstflint_access"};
  }
  return {fmt::format("{} failed: {}", tool, said), fmt::format("{} -d {} query", tool, tool_address(card))};
}

// Facts that cost a launch to learn. They hold for one boot, one build of the tool and one `subject`.
class ToolCache {
 public:
  ToolCache(const Root& root, const Path& tool, const std::string& name, const std::string& subject)
      : path_(root.run_file(name)) {
    struct stat status{};
    stat(tool.c_str(), &status);
    key_ = fmt::format("{} {} {} {}\n", tool.string(), status.st_size, status.st_mtime, subject);
  }

  std::string get() const {
    const std::string text = read_trimmed(path_).value_or("");
    return text.starts_with(key_) ? text.substr(key_.size()) : "";
  }

  void put(const std::string& text) const {
    try {
      replace_file(path_, key_ + text);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the next run asks the tool again
    }
  }

 private:
  Path path_;
  std::string key_;
};

// One unknown name fails a whole query, so this drops what the tool rejects and asks again.
class FlashQuery {
 public:
  FlashQuery(const Tools& tools, const Ports& card, const Settings& settings, Columns columns)
      : tools_(tools), card_(card), columns_(columns) {
    for (const Port& port : card) {
      for (const Setting setting : settings) {
        wanted_[{port.id, Layer::next_boot, setting}] = parameter_name(setting, port);
      }
    }
  }

  Observation run() {
    const auto tool = flash_tool(tools_.root);
    if (!tool) return give_up(no_flash_tool());
    const ToolCache cache(tools_.root, *tool, "unsupported-" + card_.front().card, card_.front().firmware);
    const std::string cached = cache.get();
    for (const std::string_view name : split(cached)) unsupported_.emplace_back(name);
    while (!names_to_ask().empty()) {
      Strings arguments{"-d", tool_address(card_), "q"};
      if (columns_ == Columns::all) arguments.insert(arguments.end() - 1, "-e");
      extend(arguments, names_to_ask());
      const Output run = tools_.run(*tool, arguments);
      const MlxconfigOutput output = parse_mlxconfig(run.out + "\n" + run.err);
      if (run.succeeded() && output.errors.empty()) {
        take(output);
        if (!lost_port_ && join(unsupported_, " ") != cached) cache.put(join(unsupported_, " "));
        break;
      }
      if (!run.status || !drop_rejected_name(output)) return give_up(explain_failure(tools_, card_, run, output));
    }
    for (const auto& [slot, name] : wanted_) {
      if (!includes(unsupported_, name)) continue;
      mark_unknown(slot, {fmt::format("firmware {} or this {} has no {}. Upgrade it, or leave the knob out",
                                      card_.front().firmware, tool->filename().string(), slot.setting->firmware_name),
                          "nictune knobs " + slot.setting->name, Obstacle::Kind::unsupported});
    }
    return result_;
  }

 private:
  std::vector<Layer> layers() const {
    if (columns_ == Columns::all) return {Layer::next_boot, Layer::current, Layer::factory};
    return {Layer::next_boot};
  }

  Strings names_to_ask() const {
    Strings names = probes_;
    for (const auto& [slot, name] : wanted_) {
      if (!includes(unsupported_, name) && !includes(names, name)) names.push_back(name);
    }
    return names;
  }

  void mark_unknown(const Slot& slot, const Obstacle& obstacle) {
    for (const Layer layer : layers()) result_.unknown.emplace(slot.in(layer), obstacle);
  }

  Observation give_up(const Obstacle& obstacle) {
    for (const auto& [slot, name] : wanted_) mark_unknown(slot, obstacle);
    return result_;
  }

  // Every firmware with DCQCN has rp_time_reset. Asking for it next tells one missing knob from a missing port.
  bool drop_rejected_name(const MlxconfigOutput& output) {
    const std::string said = join(output.errors, " ");
    const bool known_to_tool = contains(said, "doesn't support");
    if (!known_to_tool && !contains(said, "Unknown Parameter") && !contains(said, "Failed to find Param")) return false;
    const Strings asked = names_to_ask();
    const auto words = split(said, " ':");
    const auto rejected = std::ranges::find_first_of(asked, words);
    if (rejected == asked.end()) return false;
    for (const Port& port : card_) {
      if (!rejected->ends_with(fmt::format("_P{}", port.number))) continue;
      const std::string probe = parameter_name(Setting::named("rp_time_reset"), port);
      if (*rejected == probe) {
        lose_port(port, known_to_tool);
        std::erase(probes_, probe);
      } else if (!includes(probes_, probe)) {
        probes_.push_back(probe);
      }
    }
    unsupported_.push_back(*rejected);
    return true;
  }

  void lose_port(const Port& port, bool known_to_tool) {
    const Obstacle too_old{fmt::format("this {} does not know port {} of the card. A newer one may",
                                       flash_tool_name(tools_.root), port.number),
                           flash_tool_name(tools_.root) + " --version"};
    lost_port_ = true;
    std::erase_if(wanted_, [&](const auto& item) {
      if (item.first.port == port.id) mark_unknown(item.first, known_to_tool ? read_only_card(port) : too_old);
      return item.first.port == port.id;
    });
  }

  void take(const MlxconfigOutput& output) {
    for (const auto& [slot, name] : wanted_) {
      if (includes(unsupported_, name)) continue;
      const auto row = lookup(output.rows, name).value_or(MlxconfigOutput::Row());
      if (row.read_only) result_.read_only[slot] = read_only_card(card_.front());
      for (const Layer layer : layers()) {
        if (const auto value = lookup(row.values, layer)) {
          result_.values[slot.in(layer)] = *value;
          continue;
        }
        const std::string tool = flash_tool_name(tools_.root);
        result_.unknown[slot.in(layer)] = {
            fmt::format("{} printed no {} value that nictune can read{}", tool, layer_label(layer),
                        output.garbled.empty() ? "" : " (\"" + output.garbled.front() + "\")"),
            fmt::format("{} -d {} -e query {}", tool, tool_address(card_), name)};
      }
    }
  }

  const Tools& tools_;
  const Ports& card_;
  Columns columns_;
  std::map<Slot, std::string> wanted_;
  Strings unsupported_;
  Strings probes_;
  bool lost_port_ = false;
  Observation result_;
};

}  // namespace

Observation read_flash(const Tools& tools, const Ports& card, const Settings& settings, Columns columns) {
  return settings.empty() ? Observation() : FlashQuery(tools, card, settings, columns).run();
}

FlashWrite write_flash(const Tools& tools, const Ports& card, const State& values) {
  const auto tool = flash_tool(tools.root);
  if (!tool) return {no_flash_tool()};
  Strings arguments{"-y", "-d", tool_address(card), "set"};
  for (const auto& [slot, value] : values) {
    const std::string assignment =
        fmt::format("{}={}", parameter_name(slot.setting, *find_port(card, slot.port)), value);
    if (!includes(arguments, assignment)) arguments.push_back(assignment);
  }
  const Output run = tools.run(*tool, arguments);
  const MlxconfigOutput output = parse_mlxconfig(run.out + "\n" + run.err);
  if (run.succeeded() && output.errors.empty() && output.applied) return {std::nullopt, output.wants_power_cycle};
  return {explain_failure(tools, card, run, output)};
}

std::string flash_tool_version(const Tools& tools) {
  const auto tool = flash_tool(tools.root);
  if (!tool) return "";
  const ToolCache cache(tools.root, *tool, "tool-version", "");
  if (std::string known = cache.get(); !known.empty()) return known;
  const Output run = tools.run(*tool, {"--version"});
  if (!run.succeeded()) return tool->filename().string() + ", version unknown";
  std::string version = run.out.substr(0, run.out.find('\n'));
  cache.put(version);
  return version;
}

std::string flash_tool_name(const Root& root) { return flash_tool(root).value_or("mlxconfig").filename(); }

std::string parameter_name(Setting setting, const Port& port) {
  return setting->role == Role::card_mode ? setting->firmware_name
                                          : fmt::format("{}_P{}", setting->firmware_name, port.number);
}

}  // namespace nictune
