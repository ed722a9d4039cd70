#include "agent/change/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "agent/change/recovery.h"
#include "agent/change/tending.h"
#include "agent/node/daemon.h"
#include "knobs/process/interrupt.h"

namespace nictune {
namespace {

constexpr int kMostRescues = 5;
constexpr char kAnswerReady = '\0';

// The worker never waits for its caller, who may be stopped: the answer goes to a file, and progress is dropped.
struct Channel {
  Descriptor answer = memory_file();
  Pipe progress = make_pipe();
  Pipe cancel = make_pipe();  // the caller closes its end, or dies

  std::optional<Json> read_answer() const {
    Json json = Json::parse(contents_of(answer), nullptr, false);
    return json.is_object() ? std::optional(std::move(json)) : std::nullopt;
  }

  void write_answer(const Json& json) const {
    if (ftruncate(answer.get(), 0) == 0 && lseek(answer.get(), 0, SEEK_SET) == 0) {
      write_all(answer.get(), to_text(json));
    }
  }

  bool is_cancelled() const {
    pollfd event{cancel.read_end.get(), POLLIN, 0};
    return poll(&event, 1, 0) > 0;
  }
};

class Worker {
 public:
  Worker(Context context, const Job& job, const Channel& channel, std::string token)
      : context_(std::move(context)), job_(job), channel_(channel), token_(std::move(token)) {
    fcntl(channel.progress.write_end.get(), F_SETFL, O_NONBLOCK);
    context_.progress = [&channel](const std::string& line) {
      write_all(channel.progress.write_end.get(), line + "\n");
    };
  }

  // The watcher's whole life.
  void watch(bool is_rescue) {
    context_.is_tied_to_caller = !context_.is_service && !leave_cgroup(context_);
    for (int attempt = 0; attempt <= kMostRescues; ++attempt) {
      const pid_t worker = fork();
      if (worker == 0) {
        setpgid(0, 0);
        work(is_rescue || attempt > 0);
        _exit(0);
      }
      prctl(PR_SET_NAME, "nt-watcher");  // out of reach of pkill nictune
      int status = 0;
      if (worker < 0 || (TEMP_FAILURE_RETRY(waitpid(worker, &status, 0)) == worker && status == 0)) return;
    }
  }

 private:
  void work(bool is_rescue) {
    prctl(PR_SET_NAME, "nictune");
    bool needs_tending = is_rescue;
    if (!channel_.read_answer()) channel_.write_answer(answer(is_rescue, needs_tending));
    write_all(channel_.progress.write_end.get(), {&kAnswerReady, 1});
    if (needs_tending) tend(context_);
  }

  Json answer(bool is_rescue, bool& needs_tending) {
    std::optional<NodeAccess> node;
    Json reply;
    try {
      if (is_rescue) context_.progress("the worker died: waiting for its tools, then recovering");
      node.emplace(NodeAccess::writer(context_, is_rescue ? context_.config.tool_timeout : job_.patience));
      node->job_token = token_;
      node->is_cancelled = [&] { return channel_.is_cancelled(); };
      reply["value"] = is_rescue && job_.after_crash ? job_.after_crash(*node) : job_.run(*node);
    } catch (const Error& error) {
      // After a crash, no error may claim that nothing changed.
      reply = {
          {"exit", is_rescue ? Exit::needs_person : error.exit()}, {"cause", error.what()}, {"next", error.next()}};
    } catch (const std::exception& error) {
      reply = {{"exit", Exit::needs_person}, {"cause", error.what()}, {"next", "nictune recover"}};
      needs_tending = true;
    }
    needs_tending |= node && node->needs_tending;
    return reply;
  }

  Context context_;
  const Job& job_;
  const Channel& channel_;
  std::string token_;
};

void relay_progress(const Context& context, Channel& channel) {
  std::array<char, 4096> block{};
  while (true) {
    if (interrupted() && channel.cancel.write_end.valid()) {
      channel.cancel.write_end = Descriptor();
      context.progress("interrupted: waiting for a safe end, which comes even if you leave");
    }
    pollfd event{channel.progress.read_end.get(), POLLIN, 0};
    if (poll(&event, 1, 200) <= 0) continue;
    const ssize_t size = TEMP_FAILURE_RETRY(read(event.fd, block.data(), block.size()));
    const std::string_view text(block.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    for (const std::string_view line : split(text.substr(0, text.find(kAnswerReady)), "\n")) {
      context.progress(std::string(line));
    }
    if (size <= 0 || text.back() == kAnswerReady) return;
  }
}

std::optional<Json> start_and_wait(const Context& context, const Job& job, const std::string& token, bool is_rescue) {
  Channel channel;
  start_daemon({channel.answer.get(), channel.progress.write_end.get(), channel.cancel.read_end.get()},
               [&] { Worker(context, job, channel, token).watch(is_rescue); });
  channel.progress.write_end = Descriptor();
  relay_progress(context, channel);
  return channel.read_answer();
}

ChangeReport fate_of_job(NodeAccess& node) {
  ChangeReport recovery = recover(node);
  for (const Entry& entry : node.journal().find({.kinds = {Kind::apply, Kind::rollback}, .limit = 4})) {
    if (entry.details.value("job", "") == node.job_token) return report_of(entry);
  }
  if (recovery.exit != Exit::ok) return recovery;
  return {Exit::failed, "The worker was killed before its first write. Nothing has changed.", "nictune status"};
}

}  // namespace

Json run_detached(const Context& context, const Job& job) {
  catch_interrupts();
  const std::string token = new_run_id();
  for (const bool is_rescue : {false, true}) {  // the watcher may have died too
    const auto reply = start_and_wait(context, job, token, is_rescue);
    if (!reply) continue;
    if (reply->contains("value")) return reply->at("value");
    throw Error(reply->at("exit"), reply->at("cause"), reply->at("next"));
  }
  throw Error(Exit::needs_person, "the worker died, and so did its recovery: the node's state is unknown",
              "nictune recover");
}

ChangeReport run_change(const Context& context, const std::function<ChangeReport(NodeAccess&)>& change) {
  return run_detached(context, {change, fate_of_job});
}

}  // namespace nictune
