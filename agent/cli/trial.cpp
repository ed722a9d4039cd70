#include "agent/cli/options.h"
#include "knobs/base/ranges.h"
#include "profiles/library.h"

namespace nictune {

void add_trial(Commands& commands) {
  struct Options {
    TrialRequest request;
    Strings profiles;
    Strings sweeps;
    Strings node_sets;
  };
  const auto options = std::make_shared<Options>();
  const auto action = [=](const Invocation& invocation) {
    const Context context = invocation.context();
    TrialRequest request = options->request;
    request.command = invocation.benchmark;
    request.candidates =
        mapped(options->profiles, [&](const std::string& name) { return load_profile(context.root, name); });
    extend(request.candidates, sweep_candidates(options->sweeps));
    request.nodes = nodes_of(options->node_sets);
    const TrialReport report = run_trial(context, request);
    return answer_with(report, Exit::ok, "", report.next);
  };
  CLI::App& local = commands.add("trial", "Measure whether profiles help, live only", action);
  CLI::App& fleet = commands.add_fleet("trial", "Measure profiles on many nodes, live only", action);
  for (CLI::App* command : {&local, &fleet}) {
    command->add_option("PROFILE", options->profiles, "Candidates: names or files")->type_name("");
    add_list(*command, "--sweep", "KNOB=A,B,C", "One candidate for each value", options->sweeps);
    add_count(*command, "--rounds", "Runs of each candidate; default 6", 2,
              [=](std::int64_t rounds) { options->request.rounds = static_cast<std::size_t>(rounds); });
    add_duration(*command, "--timeout", "For one run of the benchmark; default 10m", Seconds(0.1),
                 [=](Seconds limit) { options->request.timeout = limit; });
    add_count(*command, "--seed", "Fixes the shuffled order", 0,
              [=](std::int64_t seed) { options->request.seed = static_cast<std::uint32_t>(seed); });
    add_text(*command, "--save", "NAME", "Write the winner as a profile", options->request.save_as);
    command->footer("\nThe benchmark comes last: ... -- mpirun ... all_reduce_perf ...\n" + command->get_footer());
  }
  add_nodes(fleet, options->node_sets)->required();
}

}  // namespace nictune
