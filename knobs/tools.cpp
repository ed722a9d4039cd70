#include "knobs/tools.h"

#include <unistd.h>

namespace nictune {

std::optional<Path> find_tool(const Root& root, std::string_view name) {
  for (const char* folder : {"usr/sbin", "usr/bin", "sbin", "bin"}) {
    Path path = root / folder / name;
    if (access(path.c_str(), X_OK) != 0) continue;
    require_trusted(path, "the tool");
    return path;
  }
  return std::nullopt;
}

Output Tools::run(const Path& tool, Strings arguments) const {
  arguments.insert(arguments.begin(), tool);
  try {
    return run_captured({.command = std::move(arguments), .environment = clean_environment(), .held = lock}, timeout);
  } catch (const std::system_error& error) {
    return {126, "", error.what()};
  }
}

Output Tools::run_named(std::string_view name, Strings arguments) const {
  const auto tool = find_tool(root, name);
  return tool ? run(*tool, std::move(arguments)) : Output{kNotInstalled, "", fmt::format("{} is not installed", name)};
}

}  // namespace nictune
