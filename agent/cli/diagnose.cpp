#include "agent/cli/options.h"

namespace nictune {
namespace {

struct DiagnoseOptions {
  DiagnoseRequest request;
  SwitchArguments switches;
  Strings node_sets;

  DiagnoseRequest complete(const Invocation& invocation) const {
    DiagnoseRequest whole = request;
    whole.command = invocation.benchmark;
    if (std::ranges::count(std::array{whole.busbw.has_value(), whole.performance.has_value(), !whole.nccl_log.empty(),
                                      !whole.command.empty()},
                           true) > 1) {
      throw Error(Exit::usage, "give only one of --busbw, --performance, --nccl-log and a command",
                  "nictune diagnose --help");
    }
    whole.switch_model = switches.read();
    whole.switch_options = switches.options;
    return whole;
  }
};

}  // namespace

void add_diagnose(Commands& commands) {
  const auto options = std::make_shared<DiagnoseOptions>();
  CLI::App& local = commands.add("diagnose", "Under load: is DCQCN the problem?", [=](const Invocation& invocation) {
    const Diagnosis diagnosis = diagnose(invocation.context(), options->complete(invocation));
    return answer_with(diagnosis, Exit::ok, "", diagnosis.next);
  });
  CLI::App& fleet =
      commands.add_fleet("diagnose", "One verdict for all of a job's nodes", [=](const Invocation& invocation) {
        const Context context = invocation.context();
        const FleetDiagnosis result = diagnose_fleet({context, through_clush(context)}, nodes_of(options->node_sets),
                                                     options->complete(invocation));
        return answer_with(result, Exit::ok, "", result.diagnosis.next);
      });
  DiagnoseRequest& request = options->request;
  for (CLI::App* command : {&local, &fleet}) {
    add_duration(*command, "--window", "How long to sample; default 10s", Seconds(0.01),
                 [=](Seconds window) { options->request.window = window; });
    add_positive(*command, "--expected-busbw", "GBPS", "What the benchmark should reach, in GB/s",
                 request.expected_busbw);
    add_positive(*command, "--busbw", "GBPS", "What it does reach", request.busbw);
    add_positive(*command, "--performance", "PERCENT", "A job's throughput against its own baseline",
                 request.performance);
    add_text(*command, "--nccl-log", "FILE", "Take busbw from nccl-tests output; - is stdin", request.nccl_log);
    command->footer("\nOr sample while a benchmark runs: ... -- mpirun ... all_reduce_perf ...\n" +
                    command->get_footer());
  }
  options->switches.add_to(local);
  add_nodes(fleet, options->node_sets)->required();
}

}  // namespace nictune
