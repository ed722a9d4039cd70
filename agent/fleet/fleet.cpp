#include "agent/fleet/fleet.h"

#include <unistd.h>

#include "knobs/accounts.h"
#include "knobs/base/ranges.h"

namespace nictune {

Transport to_this_node(const Context& context) {
  return [quiet = Context{context.root, context.config, context.devices, context.actor}](
             const Strings& nodes, const NodeRequest& request, const ReplyHandler& handle) {
    NodeReply reply = serve_step(quiet, request);
    reply.node = nodes.front();
    handle(reply);
  };
}

void Fleet::ask(const Strings& nodes, const std::string& step, Json arguments, const ReplyHandler& handle) const {
  if (nodes.empty()) return;
  const Actor& actor = context.actor;
  const std::string person =
      actor.claimed.empty() || (actor.has_login_uid && actor.login != "root") ? actor.login : actor.claimed;
  transport(nodes,
            {kProtocol, new_run_id(), step, run, person, context.root.host_name() + ": " + actor.command_line, devices,
             std::move(arguments)},
            handle);
}

void Fleet::ask_twice(const Strings& nodes, const std::string& step, const Json& arguments,
                      const ReplyHandler& handle) const {
  Strings silent;
  ask(nodes, step, arguments,
      [&](const NodeReply& reply) { reply.answered ? handle(reply) : silent.push_back(reply.node); });
  ask(silent, step, arguments, handle);
}

LeaseKeeper::LeaseKeeper(Fleet fleet, Strings nodes, Seconds lease)
    : nodes_(std::move(nodes)), thread_(&LeaseKeeper::keep, this, std::move(fleet), lease) {}

LeaseKeeper::~LeaseKeeper() {
  {
    const std::lock_guard guard(mutex_);
    is_done_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void LeaseKeeper::add(const Strings& nodes) {
  const std::lock_guard guard(mutex_);
  extend(nodes_, nodes);
}

void LeaseKeeper::keep(const Fleet& fleet, Seconds lease) {
  std::unique_lock lock(mutex_);
  for (Seconds last = uptime(); !wake_.wait_for(lock, last + lease / 4 - uptime(), [&] { return is_done_; });) {
    last = uptime();
    const Strings nodes = nodes_;
    lock.unlock();
    try {
      fleet.ask(nodes, "renew", {{"lease", lease}}, [](const NodeReply&) {});
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a timer that runs out shows at the next step
    }
    lock.lock();
  }
}

void NodeGroups::set(const std::string& node, const NodeGroup& what) {
  by_node_[node] = &distinct_.try_emplace(to_text(what), what).first->second;
}

void NodeGroups::set_failure(const NodeReply& reply) {
  const char* state = !reply.answered                    ? "unknown: no reply"
                      : reply.exit == Exit::failed       ? "failed, and is as it was"
                      : reply.exit == Exit::needs_person ? "needs a person"
                                                         : "refused";
  const std::string label = reply.next.starts_with("nictune fleet ") ? "Next, here: " : "Next, there: ";
  set(reply.node, {.state = state,
                   .lines = filtered(Strings{reply.cause, reply.next.empty() ? "" : label + reply.next},
                                     std::not_fn(&std::string::empty))});
}

std::vector<NodeGroup> NodeGroups::folded() const {
  std::map<const NodeGroup*, Strings> members;
  for (const auto& [node, group] : by_node_) members[group].push_back(node);
  std::vector<NodeGroup> groups;
  groups.reserve(members.size());
  for (const auto& [group, nodes] : members) {
    groups.push_back({fold_names(nodes), nodes.size(), group->state, group->lines, group->facts});
  }
  std::ranges::sort(groups, [](const NodeGroup& left, const NodeGroup& right) {
    return std::tie(right.count, left.nodes) < std::tie(left.count, right.nodes);
  });
  return groups;
}

Path head_journal_path(const Context& context) {
  if (geteuid() == 0 || context.root.is_rehearsal()) return context.root / "var/lib/nictune/fleet.db";
  const std::string state = environment_variable("XDG_STATE_HOME");
  return (state.empty() ? Path(user_record(geteuid()).home) / ".local/state" : Path(state)) / "nictune/fleet.db";
}

}  // namespace nictune
