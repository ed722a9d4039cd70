#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "agent/cli/options.h"
#include "agent/cli/text/export.h"
#include "knobs/base/parallel.h"
#include "knobs/base/ranges.h"
#include "knobs/process/interrupt.h"

namespace nictune {
namespace {

constexpr std::size_t kCapturedEntries = 50;

// Root writes here, so it only ever creates files, and follows no link to do so.
class CaptureFolder {
 public:
  explicit CaptureFolder(const std::string& path) : path_(path) {
    folder_ = Descriptor(mkdir(path.c_str(), 0700) == 0 || errno == EEXIST
                             ? open(path.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                             : -1);
    if (!folder_.valid()) throw failure(Exit::usage);
    if (!list_folder(path).empty()) {
      throw Error(Exit::usage, path + " is not empty", "nictune capture " + shell_word(path + "-2"));
    }
  }

  void save(const std::string& name, const std::string& text) {
    const Descriptor file(openat(folder_.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file.valid() || !write_all(file.get(), text)) throw failure(Exit::failed);
    names_.push_back(name);
  }

  template <class Result>
  void save_both(const std::string& name, const Result& result) {
    Page page;
    show(page, result);
    save(name + ".txt", page.text());
    save(name + ".json", to_text(result, 2) + "\n");
  }

  // A ticket is most needed when something is broken, so a part that fails leaves its error and the rest goes on.
  void attempt(const std::string& name, const std::function<void()>& part) {
    try {
      part();
    } catch (const Error& error) {
      save(name + ".error", std::string(error.what()) + "\n");
    }
  }

  const Strings& names() const { return names_; }

 private:
  Error failure(Exit exit) const {
    return {exit, fmt::format("cannot write to {}: {}", path_, std::strerror(errno)),
            "nictune capture /var/tmp/nictune-capture"};
  }

  std::string path_;
  Descriptor folder_;
  Strings names_;
};

std::string link_report(const Tools& tools, const Port& port) {
  std::vector<Strings> commands{{"ethtool", port.netdev},
                                {"ethtool", "-i", port.netdev},
                                {"ethtool", "-m", port.netdev},
                                {"ethtool", "-S", port.netdev}};
  for (const char* object : {"app", "pfc", "ets", "dcbx"}) {
    commands.push_back({"dcb", object, "show", "dev", port.netdev});
  }
  std::string text;
  for (const Strings& words : commands) {
    const Output run = tools.run_named(words.front(), {words.begin() + 1, words.end()});
    text += fmt::format("$ {}\n{}\n{}\n", join(words, " "), run.out,
                        run.succeeded() ? "" : "(failed: " + run.complaint() + ")\n");
  }
  return text;
}

Answer capture(const Context& context, const std::string& path, const DiagnoseRequest& request) {
  CaptureFolder folder(path);
  std::optional<Sample> sample;
  {
    NodeAccess node = NodeAccess::onlooker(context);
    folder.save("inventory.json", to_text({{"host", context.root.host_name()},
                                           {"time", Time::now()},
                                           {"nictune", NICTUNE_VERSION},
                                           {"tool", flash_tool_version(node.tools)},
                                           {"kernel", read_trimmed(context.root / "proc/sys/kernel/osrelease")},
                                           {"ports", node.present}},
                                          2) +
                                      "\n");
    folder.attempt("status", [&] { folder.save_both("status", read_status(node)); });
    folder.attempt("check", [&] { folder.save_both("check", check_node(node, {})); });
    folder.attempt("history", [&] {
      const Journal* journal = node.journal_if_any();
      folder.save(
          "history.json",
          to_text(mapped(journal == nullptr ? Entries() : journal->find({.limit = kCapturedEntries}), entry_json), 2) +
              "\n");
    });
    const Strings links = in_parallel(node.present, [&](const Port& port) { return link_report(node.tools, port); });
    for (std::size_t i = 0; i < links.size(); ++i) folder.save("link-" + node.present[i].name + ".txt", links[i]);
    folder.attempt("diagnosis", [&] { sample = prepare_sample(node, true); });
  }
  if (sample) {
    Sampler sampler(context, *sample);
    context.progress("sampling counters for " + format_duration(request.window));
    sleep_unless_interrupted(request.window);
    folder.save_both("diagnosis", conclude_diagnosis(context.config, request, std::nullopt, sampler.finish()));
    folder.save(
        "counters.json",
        to_text({{"ports", mapped(sample->ports, &Port::name)}, {"first", sampler.first()}, {"last", sampler.last()}},
                2) +
            "\n");
  }
  return {Exit::ok,
          [path, names = folder.names()] { return Json{{"folder", path}, {"files", names}}; },
          {},
          fmt::format("Saved {} in {}. They name this host, its NICs and its operators.",
                      count_of(folder.names().size(), "file"), path),
          fmt::format("sudo tar czf nictune-capture.tar.gz -C {} .", shell_word(path))};
}

}  // namespace

void add_capture(Commands& commands) {
  const auto path = std::make_shared<std::string>();
  const auto request = std::make_shared<DiagnoseRequest>();
  CLI::App& command = commands.add("capture", "Save what a support ticket needs", [=](const Invocation& invocation) {
    return capture(invocation.context(), *path, *request);
  });
  add_text(command, "DIR", "", "A new or empty folder", *path)->required();
  add_duration(command, "--window", "How long to sample; default 10s", Seconds(0.01),
               [=](Seconds window) { request->window = window; });
  add_positive(command, "--performance", "PERCENT", "The job's throughput against its baseline", request->performance);
}

}  // namespace nictune
