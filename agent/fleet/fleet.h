// The head's side of the protocol.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "agent/fleet/protocol.h"
#include "agent/node/finding.h"

namespace nictune {

using ReplyHandler = std::function<void(const NodeReply&)>;

// Calls the handler once for each node, as its reply arrives; for the silent ones at the end.
using Transport = std::function<void(const Strings& nodes, const NodeRequest&, const ReplyHandler&)>;
Transport through_clush(const Context& context);
Transport to_this_node(const Context& context);

// ClusterShell's node set, such as "dgx[001-512]" or "@rack4", as a list.
Strings expand_nodes(const std::string& node_set);

struct Fleet {
  const Context& context;
  Transport transport;
  std::string run = new_run_id();
  Strings devices = context.devices;

  void ask(const Strings& nodes, const std::string& step, Json arguments, const ReplyHandler& handle) const;
  // Asks those that were silent once more: every step is safe to repeat.
  void ask_twice(const Strings& nodes, const std::string& step, const Json& arguments,
                 const ReplyHandler& handle) const;
};

// Keeps the confirm timers of `nodes` from running out for as long as it lives.
class LeaseKeeper {
 public:
  LeaseKeeper(Fleet fleet, Strings nodes, Seconds lease);
  ~LeaseKeeper();
  void add(const Strings& nodes);

 private:
  void keep(const Fleet& fleet, Seconds lease);

  std::mutex mutex_;
  std::condition_variable wake_;
  Strings nodes_;
  bool is_done_ = false;
  std::thread thread_;
};

// Nodes of which the same is to be said.
struct NodeGroup {
  std::string nodes;
  std::size_t count = 0;
  std::string state;
  Strings lines;
  Findings facts;

  NICTUNE_JSON(NodeGroup, nodes, count, state, lines, facts)
};

class NodeGroups {
 public:
  // What was said of the node before is replaced.
  void set(const std::string& node, const NodeGroup& what);
  void set_failure(const NodeReply& reply);
  // Largest first.
  std::vector<NodeGroup> folded() const;

 private:
  std::map<std::string, NodeGroup> distinct_;
  std::map<std::string, const NodeGroup*> by_node_;
};

struct FleetReport {
  Exit exit = Exit::ok;
  std::string headline;
  std::string next;
  std::string run;
  std::vector<NodeGroup> groups;
  std::string mixed;  // the nodes that are not known to follow the run's decision
  Strings notes;

  NICTUNE_JSON(FleetReport, exit, headline, next, run, groups, mixed, notes)
};

// A head needs no root, so anyone else's journal is in the user's own state folder.
Path head_journal_path(const Context& context);

}  // namespace nictune
