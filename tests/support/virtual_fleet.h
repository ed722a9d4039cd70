#pragma once

#include "tests/support/ssh_servers.h"
#include "tests/support/virtual_node.h"

namespace nictune::testing {

struct FleetSetup {
  int nodes = 3;
  int cards = 1;
  bool over_ssh = false;  // else through clush's exec worker
  bool has_gateway = false;
  Strings clush_options;
  std::string config;  // more lines for the head's [fleet]
};

// Virtual nodes gpu0001 and so on, and a head. A door in front of each node lets a test play the network.
class VirtualFleet : public ScratchFolder {
 public:
  explicit VirtualFleet(FleetSetup setup = {});

  static std::string name(int node) { return fmt::format("gpu{:04}", node); }
  std::string all() const { return fmt::format("gpu[0001-{:04}]", setup_.nodes); }
  Path nodes_folder() const { return path() / "nodes"; }
  NodeView node(int number) const { return NodeView(nodes_folder() / name(number)); }
  NodeView head() const { return NodeView(path() / "head"); }
  // With an empty journal. A `command` replaces the door.
  NodeView add_head(const std::string& host, const std::string& command = "") const;
  SshServers& ssh() { return ssh_.value(); }

  // `nictune fleet ARGUMENTS` on the head.
  Strings command(const Strings& arguments) const { return head().command(Strings{"fleet"} + arguments); }
  Ran operator()(const Strings& arguments) const { return run(command(arguments)); }
  Json json(const Strings& arguments) const { return run(command(Strings{"--json"} + arguments)).json(); }
  // The arguments that apply `allreduce` with no evidence; by default to all nodes.
  Strings apply(const Strings& options = {}, const std::string& nodes = "") const;
  // Types the command that `ran` ended with.
  Ran follow(const Ran& ran, const std::string& more = "") const;
  // The newest in the head's journal.
  Json last_entry() const { return json({"history"}).at("entries").at(0); }
  std::string last_run() const { return last_entry().at("run"); }

  // As the rig sees each node's rp_time_reset, live and in flash: "new" is allreduce's, "old" the factory's.
  std::string states() const;

  // Shell code that runs when the step ("any": every one) arrives. The node gets the request when the code calls
  // `serve`, or else after it, unless it exits. The text is in $request.
  void trap(int node, const std::string& step, const std::string& code) const;
  void untrap(int node, const std::string& step) const;
  void cut_off(int node);
  void reconnect(int node);
  // The steps that have reached the node's door, but for renewals.
  std::string steps(int node) const;
  // As if its time had passed.
  void expire_timer(int node) const;

  // Shell code that waits until `release`.
  std::string pause(const std::string& label) const;
  // Throws unless that code is reached.
  void await(const std::string& label) const;
  void release(const std::string& label) const { std::filesystem::remove(path() / (label + ".held")); }

 private:
  Path trap_file(int node, const std::string& step) const { return path() / "traps" / (name(node) + "." + step); }

  FleetSetup setup_;
  std::optional<SshServers> ssh_;
};

}  // namespace nictune::testing
