#include "agent/cli/options.h"

#include "knobs/base/ranges.h"
#include "profiles/library.h"

namespace nictune {
namespace {

CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& help, const std::string& wanted,
                        const std::function<bool(const std::string&)>& take) {
  const std::string path = (command.get_parent()->get_parent() == nullptr ? "" : "fleet ") + command.get_name();
  return command.add_option_function<std::string>(
      name,
      [=](const std::string& typed) {
        if (!take(typed)) {
          throw Error(Exit::usage, fmt::format("{} needs {}, not \"{}\"", name, wanted, typed),
                      fmt::format("nictune {} --help", path));
        }
      },
      help);
}

}  // namespace

void add_duration(CLI::App& command, const std::string& name, const std::string& help, Seconds least,
                  const std::function<void(Seconds)>& take) {
  constexpr Seconds most{30 * 86400};
  add_parsed(command, name, help, fmt::format("a time with its unit, from {} to 30d", format_duration(least)),
             [=](const std::string& typed) {
               const auto duration = parse_duration(typed);
               if (!duration || *duration < least || *duration > most) return false;
               take(*duration);
               return true;
             })
      ->type_name("TIME");
}

void add_positive(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                  std::optional<double>& number) {
  const bool is_percent = type == "PERCENT";
  add_parsed(command, name, help, is_percent ? "a percentage such as 60%" : "a number above 0",
             [&number, is_percent](const std::string& typed) {
               if (typed.ends_with('%') != is_percent) return false;
               number = parse_number<double>(is_percent ? typed.substr(0, typed.size() - 1) : typed).value_or(0) /
                        (is_percent ? 100 : 1);
               return *number > 0;
             })
      ->type_name(type);
}

CLI::Option* add_count(CLI::App& command, const std::string& name, const std::string& help, std::int64_t least,
                       const std::function<void(std::int64_t)>& take) {
  return add_parsed(command, name, help, fmt::format("a whole number, {} or more", least),
                    [=](const std::string& typed) {
                      const auto count = parse_number<std::int64_t>(typed);
                      if (!count || *count < least) return false;
                      take(*count);
                      return true;
                    })
      ->type_name(name.starts_with('-') ? "N" : "");
}

CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                      std::string& text) {
  return add_parsed(command, name, help, "some text",
                    [&text](const std::string& typed) { return !trim(text = typed).empty(); })
      ->type_name(type);
}

CLI::Option* add_list(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                      Strings& texts) {
  return command.add_option(name, texts, help)->allow_extra_args(false)->type_name(type);
}

CLI::Option* add_nodes(CLI::App& command, Strings& node_sets) {
  return add_list(command, "-w,--nodes", "SET", "Nodes, such as dgx[001-512] or @rack4", node_sets);
}

Strings nodes_of(const Strings& node_sets) {
  std::set<std::string> nodes;
  for (const std::string& node_set : node_sets) {
    for (std::string& node : expand_nodes(node_set)) nodes.insert(std::move(node));
  }
  return {nodes.begin(), nodes.end()};
}

void SwitchArguments::add_to(CLI::App& command) {
  CLI::Option* file = add_list(command, "--switch", "FILE", "Saved from a Cumulus leaf; may be repeated", files);
  add_text(command, "--switch-ports", "LIST", "The switch ports to look at, as swp1-32", options.ports)->needs(file);
}

std::optional<SwitchModel> SwitchArguments::read() const {
  if (files.empty()) return std::nullopt;
  return read_switch(mapped(files, [](const std::string& file) {
    return read_user_file(file, kSwitchFileLimitMib, "nictune check --help");
  }));
}

KnobName knob_named(const std::string& typed) {
  try {
    return parse_knob_name(typed);
  } catch (const std::invalid_argument& cause) {
    throw Error(Exit::usage, cause.what(), "nictune knobs");
  }
}

std::optional<Profile> profile_if_named(const Context& context, const std::string& name) {
  return name.empty() ? std::nullopt : std::optional(load_profile(context.root, name));
}

}  // namespace nictune
