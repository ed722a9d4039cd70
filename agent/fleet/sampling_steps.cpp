// A node's part in a measurement. The sampler outlives its step, so that all nodes share a window whatever the fan-out.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

#include "agent/change/timer.h"
#include "agent/diagnosis/diagnose.h"
#include "agent/fleet/node_steps.h"
#include "agent/node/daemon.h"

namespace nictune {
namespace {

constexpr Seconds kResultPoll{0.005};

// Everything but the window, so that the step that starts it is quick.
Json prepare_sampling_step(const Context& context, const NodeRequest& request) {
  NodeAccess node = NodeAccess::reader(context);
  set_run_note(context, request.run, "prepared", prepare_sample(node, true));
  return {{"clock", wall_clock()}, {"boot_id", context.root.boot_id()}};
}

Sample prepared_sample(const Context& context, const std::string& run) {
  const Json prepared = run_note(context, run, "prepared");
  if (prepared.is_null()) throw Error(Exit::failed, "the node has rebooted during the run", "nictune status");
  return prepared;
}

// A sampler holds this for as long as it lives.
Descriptor open_sampler_lock(const Context& context, const std::string& run) {
  return Descriptor(open(context.root.run_file(run + ".sampler").c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
}

// With "start_at" and "window" it samples just then. Else it starts now, and watches the load until it is collected.
Json start_sampling_step(const Context& context, const NodeRequest& request) {
  const Json& given = request.arguments;
  const Sample prepared = prepared_sample(context, request.run);
  const bool is_timed = given.contains("start_at");
  const Seconds offset = given.value("clock_offsets", Json::object()).value(context.root.boot_id(), Seconds(0));
  const Seconds start =
      uptime() + (is_timed ? given.at("start_at").get<Seconds>() + offset - wall_clock() : Seconds(0));
  if (is_timed && start < uptime()) return {{"late", true}};
  const auto trial_step = pending_entry_of(context, request.run);

  drop_run_note(context, request.run, "sample");
  set_run_note(context, request.run, "sampling", request.nonce);  // a sampler of an earlier try sees this, and gives up
  Pipe started = make_pipe();
  const Descriptor sign_of_life = open_sampler_lock(context, request.run);
  flock(sign_of_life.get(), LOCK_SH);
  start_daemon({sign_of_life.get(), is_timed ? -1 : started.write_end.get()}, [&] {
    std::this_thread::sleep_for(start - uptime());
    Sampler sampler(context, prepared);
    if (is_timed) {
      std::this_thread::sleep_for(start + given.at("window").get<Seconds>() - uptime());
    } else {
      started.write_end = Descriptor();
      sampler.watch_until([&] {
        return run_note(context, request.run, "sampling") != request.nonce ||
               uptime() - start > given.at("limit").get<Seconds>() ||
               (trial_step && time_left(context.root, *trial_step) == Seconds(0));
      });
    }
    Sample sample = sampler.finish();
    if (trial_step && time_left(context.root, *trial_step) == Seconds(0)) {
      sample.clues.spoilers.push_back({"", "the trial's values were undone during the measurement", "nictune history"});
    }
    const Json owner = run_note(context, request.run, "sampling");
    if (owner == request.nonce || owner == "collected") set_run_note(context, request.run, "sample", sample);
  });
  started.write_end = Descriptor();
  read_all(started.read_end.get());
  return {{"late", false}};
}

Json collect_step(const Context& context, const NodeRequest& request) {
  if (run_note(context, request.run, "sampling").is_null()) {
    throw Error(Exit::failed, "the node is not sampling: has it rebooted?", "nictune status");
  }
  set_run_note(context, request.run, "sampling", "collected");
  const Descriptor sign_of_life = open_sampler_lock(context, request.run);
  for (const Seconds start = uptime();; std::this_thread::sleep_for(kResultPoll)) {
    const bool has_ended = flock(sign_of_life.get(), LOCK_EX | LOCK_NB) == 0;
    if (Json sample = run_note(context, request.run, "sample"); !sample.is_null()) return sample;
    if (has_ended || uptime() - start > context.config.tool_timeout) break;
  }
  throw Error(Exit::failed, "the node's sampler left no result", "nictune diagnose");
}

Json verdict_step(const Context& context, const NodeRequest& request) {
  const Json saved = run_note(context, request.run, "sample");
  if (!saved.is_null()) {
    const Sample sample = saved;
    Diagnosis diagnosis = request.arguments.at("diagnosis");
    diagnosis.ports = sample.traffic;
    if (totals_of(sample.traffic, request.arguments.at("loaded")).loaded_ports == 0) {
      diagnosis.rule =
          fmt::format("this node was idle, and left out of the fleet's verdict ({})", name_of(diagnosis.verdict));
      diagnosis.verdict = Verdict::inconclusive;
    }
    Journal journal = context.open_journal();
    journal_diagnosis(context, journal, diagnosis, sample);
  }
  drop_sampling_notes(context, request.run);
  return Json::object();
}

}  // namespace

void drop_sampling_notes(const Context& context, const std::string& run) {
  for (const char* name : {"sample", "sampling", "sampler", "prepared"}) drop_run_note(context, run, name);
}

StepTable sampling_steps() {
  return {{"prepare-sampling", prepare_sampling_step},
          {"start-sampling", start_sampling_step},
          {"collect", collect_step},
          {"verdict", verdict_step}};
}

}  // namespace nictune
