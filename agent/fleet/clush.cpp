// Fan-out through ClusterShell. Its exit code says little, so only a node's own reply counts.
#include <unistd.h>

#include <cstdio>

#include "agent/fleet/fleet.h"
#include "agent/fleet/plain_node_set.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr Seconds kNodeSetTimeout{60};

// Always the host's, since it touches no hardware; --root on a head moves only its configuration and journal.
Path clustershell_tool(const std::string& name) {
  if (const auto tool = find_tool(Root(), name)) return *tool;
  const Path local = Path("/usr/local/bin") / name;
  if (access(local.c_str(), X_OK) != 0) {
    throw Error(Exit::refused, name + " (ClusterShell) is not installed", "apt install clustershell");
  }
  require_trusted(local, "the tool");
  return local;
}

Strings clustershell_environment() {
  if (geteuid() != 0) return inherited_environment();
  Strings environment = clean_environment();
  for (const char* name : {"HOME", "SSH_AUTH_SOCK", "KRB5CCNAME"}) {
    if (const std::string value = environment_variable(name); !value.empty()) {
      environment.push_back(fmt::format("{}={}", name, value));
    }
  }
  return environment;
}

void for_each_line(Descriptor input, const std::function<void(std::string_view)>& take) {
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(fdopen(input.release(), "r"), fclose);
  char* line = nullptr;
  std::size_t capacity = 0;
  for (ssize_t size = 0; (size = getline(&line, &capacity, stream.get())) >= 0;) {
    take({line, static_cast<std::size_t>(size)});
  }
  free(line);
}

std::optional<NodeReply> parse_reply(std::string_view text) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object() || !json.value("exit", Json()).is_number_integer()) return std::nullopt;
  if (json.value("protocol", Json()) != kProtocol) {
    return NodeReply{.exit = Exit::refused,
                     .cause = "incompatible version: it speaks protocol " + to_text(json.value("protocol", Json())),
                     .next = "nictune --version"};
  }
  try {
    return json.get<NodeReply>();
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

// For each node, the last thing that ssh or clush said of it, with its name taken out so that alike nodes fold.
std::map<std::string, std::string> hints_in(const std::string& errors) {
  std::map<std::string, std::string> hints;
  for (std::string_view line : split(errors, "\r\n")) {
    const bool is_from_clush = line.starts_with("clush: ");
    line.remove_prefix(is_from_clush ? 7 : 0);
    const std::size_t colon = line.find(": ");
    if (colon == std::string_view::npos || colon == 0) continue;
    for (const std::string& node : expand_plain_node_set(line.substr(0, colon)).value_or(Strings())) {
      std::string hint(line.substr(colon + 2, 200));
      if (const auto at = hint.find(node); at != std::string::npos) hint.replace(at, node.size(), "NODE");
      if (!is_from_clush || !hints.contains(node)) hints[node] = hint;
    }
  }
  return hints;
}

// A node that hangs must not hold up the next renewal until the other nodes' timers have run out.
Seconds time_limit(const Config& config, const NodeRequest& request) {
  return request.step == "renew" ? std::min(config.fleet_timeout, config.fleet_lease / 2) : config.fleet_timeout;
}

void run_clush(const Context& context, const Strings& nodes, const NodeRequest& request, const ReplyHandler& handle) {
  const Descriptor input = memory_file(to_text(request));
  const Descriptor node_list = memory_file(fold_names(nodes) + "\n");
  const Descriptor errors = memory_file();
  Pipe output = make_pipe();
  Strings command{clustershell_tool("clush"), "--color=never", "-u",
                  fmt::format("{}", time_limit(context.config, request).count())};
  extend(command, context.config.clush_options);
  extend(command, {"--hostfile", "/dev/fd/3", context.config.fleet_command + " node"});
  Process clush({command, clustershell_environment(), Signals::ours, input.get(), output.write_end.get(), errors.get(),
                 node_list.get()});
  output.write_end = Descriptor();

  std::set<std::string> silent(nodes.begin(), nodes.end());
  const std::string mark = fmt::format("{}{} ", kReplyMark, request.nonce);
  for_each_line(std::move(output.read_end), [&](std::string_view line) {
    const std::string node(line.substr(0, line.find(": ")));
    const std::size_t at = line.find(mark);
    auto reply = at == std::string_view::npos || !silent.contains(node) ? std::nullopt
                                                                        : parse_reply(line.substr(at + mark.size()));
    if (!reply) return;
    reply->node = node;
    try {
      handle(*reply);
    } catch (const Json::exception&) {  // not of the form that the step gives, so no reply at all
      return;
    }
    silent.erase(node);
    if (request.step != "renew") {
      context.progress(fmt::format("{}: {} of {} have answered", request.step, nodes.size() - silent.size(),
                                   count_of(nodes.size(), "node")));
    }
  });
  const Output ended{clush.wait(), "", contents_of(errors)};
  const auto hints = hints_in(ended.err);
  const std::string complaint = ended.complaint();
  const std::string own_failure =
      ended.succeeded() ? "" : (complaint.starts_with("clush: ") ? "" : "clush: ") + complaint;
  for (const std::string& node : silent) {
    handle({.node = node,
            .answered = false,
            .exit = Exit::needs_person,
            .cause = lookup(hints, node).value_or(own_failure)});
  }
}

}  // namespace

Transport through_clush(const Context& context) { return std::bind_front(run_clush, std::cref(context)); }

Strings expand_nodes(const std::string& node_set) {
  if (auto plain = expand_plain_node_set(node_set)) return *plain;
  const auto bad = [&](const std::string& cause) {
    return Error(Exit::usage, fmt::format("-w {}: {}", node_set, cause), "nodeset -f " + shell_word(node_set));
  };
  if (node_set.starts_with('-')) throw bad("not a node set");
  const Output run =
      run_captured({{clustershell_tool("nodeset"), "-I", fmt::format("0-{}", kMostNodes), "-e", node_set},
                    clustershell_environment(),
                    Signals::shared},
                   kNodeSetTimeout);
  if (!run.succeeded()) throw bad(run.complaint());
  const auto names = split(run.out);
  if (names.empty()) throw bad("it names no node");
  if (names.size() > kMostNodes) throw bad(fmt::format("more than {} nodes", kMostNodes));
  for (const std::string_view name : names) {
    if (name.starts_with('-') || shell_word(name) != name) throw bad(fmt::format("{} is not a host name", name));
  }
  return {names.begin(), names.end()};
}

}  // namespace nictune
