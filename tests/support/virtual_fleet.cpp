#include "tests/support/virtual_fleet.h"

#include <set>

#include "knobs/base/ranges.h"

namespace nictune::testing {
namespace {

// Neither clush nor ssh hands on the environment, which says where the sanitizers report.
std::string door_script(const Path& folder) {
  return fmt::format(R"(#!/bin/sh
{environment}
node=$1
shift
words=$*
read -r request
step=${{request##*\"step\":\"}}
step=${{step%%\"*}}
echo "$step" >>{folder}/traps/$node.steps
echo "$words" >>{folder}/traps/words
serve() {{ served=yes; printf %s "$request" | {program} --root {folder}/nodes/$node $words; }}
for trap in {folder}/traps/$node.any {folder}/traps/$node.$step; do
  [ ! -e "$trap" ] || . "$trap"
done
[ "$served" ] || serve
)",
                     fmt::arg("environment", run({"sh", "-c", "export -p | grep -E ' (PATH|[A-Z]*SAN_OPTIONS)='"}).out),
                     fmt::arg("folder", folder.string()), fmt::arg("program", shell_word(nictune_program())));
}

// The root of a clush tree. Nothing connects to it.
std::string short_host_name() { return std::string(split(run({"uname", "-n"}).out, ".\n").at(0)); }

}  // namespace

VirtualFleet::VirtualFleet(FleetSetup setup) : setup_(std::move(setup)) {
  NodeView(nodes_folder())
      .rig("fleet", {std::to_string(setup_.nodes), "--prefix", "gpu", "--cards", std::to_string(setup_.cards)});
  write("door", door_script(path()));
  std::filesystem::create_directory(path() / "traps");
  if (setup_.over_ssh) {
    Strings hosts;
    for (int number = 1; number <= setup_.nodes; ++number) hosts.push_back(name(number));
    if (setup_.has_gateway) {
      hosts.emplace_back("gateway");
      extend(setup_.clush_options,
             {"--topology",
              write("topology.conf", fmt::format("[routes]\n{}: gateway\ngateway: {}\n", short_host_name(), all()))});
    }
    ssh_.emplace(path() / "ssh", hosts);
    extend(setup_.clush_options, {"-O", "ssh_options=-F " + ssh_->client_config().string()});
  } else {
    setup_.clush_options = Strings{"-R", "exec"} + setup_.clush_options;
  }
  add_head("head");
}

NodeView VirtualFleet::add_head(const std::string& host, const std::string& command) const {
  const std::string door = fmt::format("sh {}/door {}", path().string(), ssh_ ? "$NODE" : "%h");
  NodeView made(path() / host);
  made.write("etc/nictune/config.toml",
             fmt::format("[fleet]\ncommand = {}\nclush_options = {}\n{}\n", to_text(command.empty() ? door : command),
                         to_text(setup_.clush_options), setup_.config));
  return made;
}

Strings VirtualFleet::apply(const Strings& options, const std::string& nodes) const {
  return Strings{"apply", "allreduce", "-w", nodes.empty() ? all() : nodes, "--yes", "--override", "a test"} + options;
}

Ran VirtualFleet::follow(const Ran& ran, const std::string& more) const {
  const std::string text = ran.exit >= 2 ? ran.err : ran.out;
  const auto lines = split(text, "\n");
  if (lines.empty() || !lines.back().starts_with("Next: nictune --root " + path().string())) {
    throw std::runtime_error("it does not end with a nictune command:\n" + text);
  }
  return run({"sh", "-c", fmt::format("{} {}", lines.back().substr(6), more)});
}

std::string VirtualFleet::states() const {
  Strings found;
  for (int number = 1; number <= setup_.nodes; ++number) {
    std::set<std::string> own;
    const std::string values = node(number).values("RPG_TIME_RESET");
    for (const std::string_view port : split(values)) {
      const auto is = [&](const std::string& value) {
        return port.starts_with(value + "/") && port.ends_with("/" + value);
      };
      own.emplace(is("100") ? "new" : is("300") ? "old" : port);
    }
    found.push_back(join(own, "+"));
  }
  return join(found, " ");
}

void VirtualFleet::trap(int node, const std::string& step, const std::string& code) const {
  write_file(trap_file(node, step), code + "\n");
}

void VirtualFleet::untrap(int node, const std::string& step) const { std::filesystem::remove(trap_file(node, step)); }

void VirtualFleet::cut_off(int node) { ssh_ ? ssh_->stop(name(node)) : trap(node, "any", "exit 255"); }

void VirtualFleet::reconnect(int node) { ssh_ ? ssh_->start(name(node)) : untrap(node, "any"); }

std::string VirtualFleet::steps(int node) const {
  const std::string log = read_trimmed(trap_file(node, "steps")).value_or("");
  return join(filtered(split(log), [](std::string_view step) { return step != "renew"; }), " ");
}

void VirtualFleet::expire_timer(int number) const {
  const Path folder = node(number).root() / "run/nictune";
  for (const std::string& file : list_folder(folder)) {
    if (file.starts_with("deadline-")) write_file(folder / file, "0\n");
  }
}

std::string VirtualFleet::pause(const std::string& label) const {
  return fmt::format(": >{0}.reached; while [ -e {0} ]; do sleep 0.1; done", write(label + ".held", "").string());
}

void VirtualFleet::await(const std::string& label) const {
  if (!eventually([&] { return path_exists(path() / (label + ".held.reached")); }, Seconds(120))) {
    throw std::runtime_error("nothing reached the pause " + label);
  }
}

}  // namespace nictune::testing
