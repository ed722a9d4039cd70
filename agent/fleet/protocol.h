// What a head and its nodes say to each other. A node's step is a function from JSON to JSON, and is safe to repeat.
#pragma once

#include "agent/node/context.h"
#include "knobs/base/error.h"

namespace nictune {

constexpr int kProtocol = 1;
// A reply is the one line that has this, and then the request's nonce: banners and old replies cannot pass for it.
constexpr std::string_view kReplyMark = "nictune-reply ";

struct NodeRequest {
  int protocol = 0;
  std::string nonce;
  std::string step;
  std::string run;
  std::string operator_name;
  std::string command_line;
  Strings devices;
  Json arguments = Json::object();

  NICTUNE_JSON(NodeRequest, protocol, nonce, step, run, operator_name, command_line, devices, arguments)
};

struct NodeReply {
  std::string node;
  bool answered = true;  // if not, `cause` is only a hint, and what happened on the node is unknown
  Exit exit = Exit::ok;
  std::string cause;
  std::string next;
  Json data = Json::object();

  bool succeeded() const { return answered && exit == Exit::ok; }
  NICTUNE_JSON(NodeReply, exit, cause, next, data)
};

// Runs one step on this node. An Error becomes the reply.
NodeReply serve_step(const Context& context, const NodeRequest& request);

// The whole of `nictune node`: one request in, one line out. `make_context` may throw.
std::string answer_head(const std::string& request_text, const std::function<Context()>& make_context);

// A run's id ends up in file names.
bool is_run_id(std::string_view text);

}  // namespace nictune
