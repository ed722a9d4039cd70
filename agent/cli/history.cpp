#include <unistd.h>

#include "agent/cli/options.h"
#include "agent/cli/terminal.h"
#include "agent/cli/text/export.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

// A date, a date and time, or how long ago. `day_part` is added to a bare date.
std::optional<Time> moment_typed(const std::string& option, const std::string& typed, std::int64_t day_part) {
  if (typed.empty()) return std::nullopt;
  if (const auto ago = parse_duration(typed)) {
    return Time{Time::now().unix_seconds - static_cast<std::int64_t>(ago->count())};
  }
  if (const auto time = Time::parse(typed)) return Time{time->unix_seconds + (contains(typed, ":") ? 0 : day_part)};
  throw Error(
      Exit::usage,
      fmt::format("{} needs a time in UTC, such as 2027-01-31, \"2027-01-31 14:05\" or 2d, not \"{}\"", option, typed),
      "nictune history --help");
}

struct HistoryOptions {
  HistoryRequest asked;
  std::optional<std::size_t> limit;
  EntryId id = 0;
  std::string run;
  std::string knob;
  std::string since;
  std::string until;
  bool csv = false;
  bool verify = false;
  Strings node_sets;

  HistoryRequest request() const {
    HistoryRequest whole = asked;
    if (!knob.empty()) whole.knob = knob_named(knob).setting;
    whole.since = moment_typed("--since", since, 0);
    whole.until = moment_typed("--until", until, 86399);
    whole.limit = limit.value_or(csv ? 0 : asked.limit);
    return whole;
  }
};

Answer verify_journal(const Context& context, const Path& path) {
  Verification result;
  try {
    if (const auto journal = context.existing_journal(path)) result = journal->verify();
  } catch (const Error& error) {
    if (!contains(error.what(), "is damaged")) throw;
    result.faults.emplace_back(error.what());
  }
  return {result.faults.empty() ? Exit::ok : Exit::findings, [=] { return Json(result); },
          [=](Page& page) {
            if (result.records == 0 && result.faults.empty()) {
              page.say("There is nothing to verify: the journal is empty or absent.");
              return;
            }
            page.say_each(result.faults);
            page.say(result.faults.empty() ? fmt::format("The chain of {} is intact.",
                                                         count_of(static_cast<std::size_t>(result.records), "record"))
                                           : "The journal has been altered or damaged.");
            page.command("Last hash: ", result.last_hash);
            page.say(
                "Root could rewrite the whole chain, or cut its end off. Only a copy of the last hash that has left "
                "the node, as in syslog, shows that nobody has.");
          }};
}

// Entry by entry, so that a large export needs no more memory than a small one.
Answer list_entries(const Invocation& invocation, const std::optional<Journal>& journal, Filter filter,
                    const HistoryOptions& options) {
  if (invocation.json && options.csv) {
    throw Error(Exit::usage, "give --csv or --json, not both", "nictune history --help");
  }
  const std::size_t limit = filter.limit;
  filter.limit += limit == 0 ? 0 : 1;
  std::vector<EntryId> ids = journal ? journal->find_ids(filter) : std::vector<EntryId>();
  const bool has_more = limit != 0 && ids.size() > limit;
  if (has_more) ids.pop_back();
  print(STDOUT_FILENO, options.csv ? kCsvHeader : invocation.json ? "{\"entries\": [" : "");
  EntryJsonWriter as_json;
  const auto render = [&](Entry entry) {
    if (options.csv) return entry_csv(entry);
    if (invocation.json) {
      const char* separator = entry.id == ids.front() ? "\n" : ",\n";
      return separator + as_json(std::move(entry));
    }
    Page page;
    show_history_row(page, fmt::format("{:{}}", entry.id, std::to_string(ids.front()).size()),
                     history_row(entry, filter.setting));
    return page.text();
  };
  try {
    for (const EntryId id : ids) {
      print(STDOUT_FILENO, render(journal->get(id, Detail::with_changes).value_or(Entry{.id = id})));
    }
  } catch (const Error& error) {
    if (!invocation.json) throw;
    // The document has begun, so the error has to become its end.
    const Json ending{{"error", error.what()}, {"next", error.next()}, {"exit", error.exit()}};
    print(STDOUT_FILENO, "],\n" + to_text(ending).substr(1) + "\n");
    return {error.exit()};
  }
  if (invocation.json) print(STDOUT_FILENO, fmt::format("],\n\"more\": {}, \"exit\": 0}}\n", has_more));
  if (invocation.json || options.csv) return {};
  return {.headline =
              ids.empty() ? "No entry matches."
              : has_more
                  ? fmt::format("Times are UTC. For older entries add --before {}, or --limit 0 for all.", ids.back())
                  : ""};
}

Answer one_entry(const std::optional<Entry>& entry, const std::string& name, const std::string& next) {
  if (!entry) throw Error(Exit::usage, "the journal has no " + name, next);
  return {Exit::ok, [=] { return entry_json(*entry); }, [=](Page& page) { show(page, *entry); }};
}

Answer history_here(const Invocation& invocation, const HistoryOptions& options) {
  const Context context = invocation.context();
  if (options.verify) return verify_journal(context, context.journal_path());
  Filter filter = history_filter(context, options.request());
  const auto journal = context.existing_journal(context.journal_path());
  if (options.id != 0 && !options.csv) {
    return one_entry(journal ? journal->get(options.id) : std::nullopt, fmt::format("entry {}", options.id),
                     "nictune history");
  }
  if (options.id != 0) filter = {.after = options.id - 1, .before = options.id + 1};
  return list_entries(invocation, journal, filter, options);
}

Answer history_of_fleet(const Invocation& invocation, const HistoryOptions& options) {
  const Context context = invocation.context();
  const HistoryRequest request = options.request();
  if (options.verify) return verify_journal(context, head_journal_path(context));
  if (options.run.empty() && !options.csv && (request.knob || !options.node_sets.empty())) {
    const FleetHistory history = fleet_history({context, through_clush(context)}, nodes_of(options.node_sets), request);
    return answer_with(history, history.silent.empty() ? Exit::ok : Exit::findings);
  }
  if (!options.node_sets.empty()) {
    throw Error(Exit::usage, "a run and --csv come from the head's journal, so they take no -w",
                "nictune fleet history --help");
  }
  const auto journal = context.existing_journal(head_journal_path(context));
  Filter filter = history_filter(context, request);
  filter.run = options.run;
  filter.hidden_kind = options.csv ? std::nullopt : std::optional(Kind::node_plan);
  if (options.run.empty() || options.csv) return list_entries(invocation, journal, filter, options);
  return one_entry(journal ? journal->newest(filter) : std::nullopt, "run " + options.run, "nictune fleet history");
}

}  // namespace

void add_history(Commands& commands) {
  const auto options = std::make_shared<HistoryOptions>();
  CLI::App& local = commands.add("history", "List the journal, or show one entry",
                                 [=](const Invocation& invocation) { return history_here(invocation, *options); });
  CLI::App& fleet =
      commands.add_fleet("history", "The head's runs; with -w or --knob, the nodes'",
                         [=](const Invocation& invocation) { return history_of_fleet(invocation, *options); });
  add_count(local, "ID", "One entry, in full", 1, [=](EntryId id) { options->id = id; });
  add_text(fleet, "RUN", "", "One run, in full", options->run);
  add_nodes(fleet, options->node_sets);
  for (CLI::App* command : {&local, &fleet}) {
    add_text(*command, "--knob", "KNOB", "Only entries that changed it", options->knob);
    add_text(*command, "--user", "NAME", "Only this person's, or external", options->asked.user);
    add_text(*command, "--since", "TIME", "A date or time in UTC, or an age such as 2d", options->since);
    add_text(*command, "--until", "TIME", "Likewise", options->until);
    add_count(*command, "--limit", "Entries to list; default 20, 0 for all", 0,
              [=](std::int64_t limit) { options->limit = static_cast<std::size_t>(limit); });
    add_count(*command, "--before", "Only entries older than this one", 1, [=](EntryId id) {
      options->asked.before = id;
    })->type_name("ID");
    command->add_flag("--trial-steps", options->asked.with_trial_steps, "Also each switch that a trial made");
    command->add_flag("--csv", options->csv, "Every change, for a spreadsheet");
    command->add_flag("--verify", options->verify, "Check the chain of hashes");
  }
}

}  // namespace nictune
