// The node's side of the protocol.
#include <unistd.h>

#include "agent/change/timer.h"
#include "agent/change/worker.h"
#include "agent/fleet/node_steps.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr Seconds kStepPatience{30};

Path run_note_file(const Context& context, const std::string& run, std::string_view name) {
  return context.root.run_file(fmt::format("{}.{}", run, name));
}

NodeReply replying(const std::function<Json()>& step) {
  try {
    return {.data = step()};
  } catch (const Error& error) {
    return {.exit = error.exit(), .cause = error.what(), .next = error.next()};
  } catch (const std::exception& error) {
    return {.exit = Exit::needs_person, .cause = error.what(), .next = "nictune status"};
  }
}

Json run_step(const Context& context, const NodeRequest& request) {
  if (!is_run_id(request.run)) throw Error(Exit::usage, "the request has no valid run id", "nictune fleet history");
  for (const StepTable& table : {survey_steps(), change_steps(), sampling_steps(), trial_steps()}) {
    if (table.contains(request.step)) return table.at(request.step)(context, request);
  }
  throw Error(Exit::refused, fmt::format("nictune {} has no step {}", NICTUNE_VERSION, request.step),
              "nictune --version");
}

}  // namespace

NodeReply serve_step(const Context& context, const NodeRequest& request) {
  return replying([&] { return run_step(context, request); });
}

std::string answer_head(const std::string& request_text, const std::function<Context()>& make_context) {
  const Json json = Json::parse(request_text, nullptr, false);
  if (!json.is_object() || !json.value("nonce", Json()).is_string()) {
    throw Error(Exit::usage, "nictune node reads a fleet head's request on stdin", "nictune fleet --help");
  }
  const NodeReply reply = replying([&] {
    if (json.value("protocol", Json()) != kProtocol) {
      throw Error(Exit::refused,
                  fmt::format("incompatible version: nictune {} speaks protocol {}, and the head {}", NICTUNE_VERSION,
                              kProtocol, to_text(json.value("protocol", Json()))),
                  "nictune --version");
    }
    const NodeRequest request = json;
    Context context = make_context();
    context.actor.claimed = request.operator_name;
    context.actor.command_line = request.command_line;
    if (!request.devices.empty()) context.devices = request.devices;
    return run_step(context, request);
  });
  Json line = reply;
  line["protocol"] = kProtocol;
  return fmt::format("\n{}{} {}\n", kReplyMark, printable(json["nonce"].get<std::string>()), to_text(line));
}

bool is_run_id(std::string_view text) {
  return text.size() == 22 && text.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
}

Json as_writer(const Context& context, const std::function<Json(NodeAccess&)>& step) {
  return run_detached(context, {.run = step, .patience = kStepPatience});
}

void throw_unless_ok(const ChangeReport& report) {
  if (report.exit == Exit::ok) return;
  // Without the entry's number, so that nodes that failed alike fold.
  const std::string causes = join(mapped(report.problems, &Problem::sentence), "; ");
  throw Error(report.exit, causes.empty() ? report.headline : causes, report.next);
}

std::optional<Entry> pending_entry_of(const Context& context, const std::string& run) {
  const auto journal = context.existing_journal(context.journal_path());
  return journal ? pending_entry(*journal, run) : std::nullopt;
}

Json run_note(const Context& context, const std::string& run, std::string_view name) {
  return Json::parse(read_trimmed(run_note_file(context, run, name)).value_or("null"));
}

void set_run_note(const Context& context, const std::string& run, std::string_view name, const Json& note) {
  replace_file(run_note_file(context, run, name), to_text(note));
}

void drop_run_note(const Context& context, const std::string& run, std::string_view name) {
  unlink(run_note_file(context, run, name).c_str());
}

}  // namespace nictune
