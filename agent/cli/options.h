// Options that several commands take, and their values as people type them.
#pragma once

#include "agent/cli/command.h"

namespace nictune {

// These convert while parsing, and throw Error for a bad value.
void add_duration(CLI::App& command, const std::string& name, const std::string& help, Seconds least,
                  const std::function<void(Seconds)>& take);
void add_positive(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                  std::optional<double>& number);
CLI::Option* add_count(CLI::App& command, const std::string& name, const std::string& help, std::int64_t least,
                       const std::function<void(std::int64_t)>& take);

CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                      std::string& text);
// May be repeated.
CLI::Option* add_list(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                      Strings& texts);

CLI::Option* add_nodes(CLI::App& command, Strings& node_sets);
// Empty if there is no -w.
Strings nodes_of(const Strings& node_sets);

struct SwitchArguments {
  Strings files;
  SwitchOptions options;

  void add_to(CLI::App& command);
  std::optional<SwitchModel> read() const;
};

KnobName knob_named(const std::string& typed);
std::optional<Profile> profile_if_named(const Context& context, const std::string& name);

}  // namespace nictune
