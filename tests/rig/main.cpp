// The command line of nictune-rig. docs/rig.md is the manual.
#include <CLI/CLI.hpp>
#include <iostream>

#include "tests/rig/baselines/baselines.h"
#include "tests/rig/load/nccl.h"
#include "tests/rig/load/scenarios.h"
#include "tests/rig/load/traffic.h"
#include "tests/rig/node/build.h"
#include "tests/rig/node/job.h"
#include "tests/rig/node/maintenance.h"
#include "tests/rig/node/power.h"
#include "tests/rig/node/report.h"
#include "tests/rig/strike/strike.h"

namespace rig {
namespace {

constexpr int failed = 1, bad_usage = 2;

template <class Choice, class Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Target& target,
                        const std::map<std::string, Choice>& choices, const std::string& help) {
  const auto choose = [&](const std::string& word) { target = choices.at(word); };
  return command.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(choices));
}

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1);
    app_.set_version_flag("--version", NICTUNE_VERSION);
    add_building();
    add_power_and_reports();
    add_maintenance();
    add_traffic();
    add_nccl();
    add_strike();
    add_baselines();
  }

  int run(int count, char** words) {
    // CLI11 would read words such as "[a,b]" and "++" in the struck command as its own syntax.
    char** const end = words + count;
    char** const dashes =
        count > 1 && std::string_view(words[1]) == "strike" ? std::find(words, end, std::string_view("--")) : end;
    if (dashes != end) strike_.command.assign(dashes + 1, end);
    try {
      app_.parse(static_cast<int>(dashes - words), words);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : bad_usage;
    }
    return status_;
  }

 private:
  CLI::App& node_command(const std::string& name, const std::string& help,
                         const std::function<void(const Node&)>& act) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.add_option("ROOT", root_, "The node's folder")->required();
    return *command.callback([this, act] { act(Node::open(root_)); });
  }

  void add_blueprint(CLI::App& command) {
    Shape& shape = blueprint_.shape;
    command.add_option("--cards,--nics", shape.cards, "Compute cards (8)")->check(CLI::Range(1, 32));
    command.add_option("--ports", shape.ports, "Ports on each compute card (1)")->check(CLI::IsMember({1, 2, 4}));
    command.add_flag("--storage", shape.storage, "Add two dual-port storage cards");
    command.add_flag("--bond", shape.bond, "Each compute card bonds its two ports");
    command.add_flag("--socket-direct", shape.socket_direct, "Each compute card has a second PCI address");
    command.add_option("--vfs", shape.vfs, "Virtual functions on each compute port")->check(CLI::Range(0, 32));
    const auto set_domain = [&shape](const std::string& text) { shape.domain = std::stoul(text, nullptr, 16); };
    const auto check_domain = [](const std::string& text) {
      const bool hex =
          !text.empty() && text.size() <= 4 && text.find_first_not_of("0123456789abcdefABCDEF") == text.npos;
      return hex ? "" : "give up to four hexadecimal digits";
    };
    command.add_option_function<std::string>("--domain", set_domain, "The PCI domain, in hex")->check(check_domain);
    add_choice(command, "--live", shape.live, live_interfaces, "Where live values are (debugfs)");
    add_choice(command, "--qos", shape.qos, boot_qos_kinds, "Host QoS after boot (lossless)");
    command.add_option("--link-layer", shape.link_layer)->check(CLI::IsMember({"Ethernet", "InfiniBand"}));
    command.add_flag("--old-kernel", shape.old_kernel, "No live rp_max_rate or np_min_time_between_cnps");
    command.add_flag("--lockdown", blueprint_.lockdown, "Kernel lockdown: no debugfs, no PCI writes");
    command.add_flag("--access-module", blueprint_.access_module, "Under lockdown, the tool still reaches the cards");
    command.add_option("--without", blueprint_.without, "A parameter that firmware lacks")->allow_extra_args(false);
    command.add_option("--id", blueprint_.id, "Nodes with different ids have different GUIDs");
    command.add_option("--latency-us", blueprint_.latency_us, "The time that each firmware command takes");
    command.add_option("--tool-name", blueprint_.tool_name)->check(CLI::IsMember({"mstconfig", "mlxconfig"}));
    command.add_option("--mstconfig", blueprint_.mstconfig, "The real tool");
    command.add_option("--database", shape.database, "That tool's parameter database");
  }

  void add_building() {
    CLI::App& node = *app_.add_subcommand("new", "Make a node");
    node.add_option("ROOT", root_, "A new or empty folder")->required();
    add_blueprint(node);
    node.callback([this] { build_node(root_, blueprint_); });

    CLI::App& fleet = *app_.add_subcommand("fleet", "Make many nodes that share their read-only files");
    fleet.add_option("DIR", root_)->required();
    fleet.add_option("COUNT", count_)->required()->check(CLI::Range(1, 65536));
    fleet.add_option("--prefix", prefix_, "Names are this and four digits (node)");
    add_blueprint(fleet);
    fleet.callback([this] { build_fleet(root_, count_, prefix_, blueprint_); });
  }

  void add_power_and_reports() {
    node_command("reboot", "Kill its processes, and load next-boot values", reboot);
    node_command("reimage", "Reboot, and wipe var/lib/nictune", reimage);
    node_command("dump", "Print: function, knob, live, current, next boot", [this](const Node& node) {
      std::cout << dump(node, parameters_);
    }).add_option("PARAMETER", parameters_, "Such as RPG_TIME_RESET (all knobs)");
    node_command("snapshot", "Print flash, live values and QoS, for comparing",
                 [](const Node& node) { std::cout << snapshot(node); });
  }

  void add_maintenance() {
    const auto card_command = [this](const char* name, const char* help, void (*act)(const Node&, const Slot&)) {
      CLI::App& command = node_command(name, help, [this, act](const Node& node) { act(node, node.slot(buses_[0])); });
      command.add_option("BUS", buses_)->required()->expected(1);
    };
    card_command("remove", "Take a card off the bus", remove_card);
    card_command("insert", "Put it back, with its flash", insert_card);
    card_command("replace", "Put a new card in a slot", replace_card);
    const auto swap = [this](const Node& node) { swap_cards(node, node.slot(buses_[0]), node.slot(buses_[1])); };
    node_command("swap", "Make two cards trade slots", swap).add_option("BUS", buses_)->required()->expected(2);

    CLI::App& upgrade = node_command("upgrade", "Change the firmware version",
                                     [this](const Node& node) { upgrade_firmware(node, version_, buses_); });
    upgrade.add_option("VERSION", version_)->required();
    upgrade.add_option("--only", buses_, "Buses (all cards)");

    CLI::App& job = node_command("job", "Make a user's process appear to hold queue pairs", [this](const Node& node) {
      stop_ ? stop_job(node, buses_) : start_job(node, buses_, program_);
    });
    job.add_option("--only", buses_, "Buses (the compute cards)");
    job.add_option("--name", program_, "The program's name (all_reduce_perf)");
    job.add_flag("--stop", stop_, "End the job");
  }

  void add_traffic() {
    CLI::App& command = *app_.add_subcommand("traffic", "Advance counters for a while");
    command.add_option("ROOT", root_, "A node's or a fleet's folder")->required();
    command.add_option("SECONDS", traffic_.seconds)->required()->check(CLI::NonNegativeNumber);
    command.add_option("LOAD", traffic_.load, "COUNTER=PER_SECOND, or: " + CLI::detail::join(scenario_names(), ", "))
        ->required();
    command.add_option("--only", traffic_.only, "Buses (the compute cards)");
    command.add_option("--also", traffic_.roots, "Further nodes or fleets");
    command.add_flag("--detach", traffic_.detach, "Go on in the background, and print the pid");
    command.callback([this] {
      traffic_.roots.push_back(root_);
      run_traffic(traffic_);
    });
  }

  void add_nccl() {
    CLI::App& command = *app_.add_subcommand("nccl", "Stand in for all_reduce_perf; predicts nothing");
    const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* help) {
      command.add_option(name, list, help)->allow_extra_args(false);
    };
    command.add_option("ROOT", benchmark_.roots, "Nodes' or fleets' folders")->required();
    command.add_option("--busbw", benchmark_.busbw, "The peak, in GB/s (200)")->check(CLI::PositiveNumber);
    command.add_option("--noise", benchmark_.noise, "Its standard deviation, as a fraction (0.02)");
    command.add_option("--drift", benchmark_.drift, "The fraction added with each run (0)");
    command.add_option("--seed", benchmark_.seed, "For the noise (1)");
    add_list("--gain", benchmark_.gains, "KNOB=VALUE:PERCENT, while every port has that live value");
    add_list("--pauses-when", benchmark_.pauses_when, "KNOB=VALUE");
    add_list("--loss-when", benchmark_.loss_when, "KNOB=VALUE");
    command.add_option("--scenario", benchmark_.scenario, "The traffic (over-reacting)");
    command.add_option("--seconds", benchmark_.seconds, "Time under load (0.02)")->check(CLI::NonNegativeNumber);
    command.add_option("--startup", benchmark_.startup, "Idle seconds before it (0)")->check(CLI::NonNegativeNumber);
    command.add_flag("--fail", benchmark_.fail, "Fail before the table");
    command.add_flag("--wrong", benchmark_.wrong, "Report wrong values");
    command.add_flag("--hang", benchmark_.hang, "Never finish");
    command.callback([this] { status_ = run_benchmark(benchmark_); });
  }

  void add_strike() {
    CLI::App& command = *app_.add_subcommand("strike", "Strike the command after -- at a write or launch");
    CLI::Option* at =
        command.add_option("--at", strike_.at, "The step, from 1 (only count)")->check(CLI::PositiveNumber);
    add_choice(command, "--action", strike_.action, actions, "What happens at that step (kill)");
    command.add_option("--then", strike_.then, "Kill again this many steps later")->needs(at);
    command.add_option("--root", strike_.root, "The node that power-cut reboots");
    command.add_option("--fail-writes", strike_.fail_writes, "PATH_SUBSTRING[:ERRNO] (ENOSPC)")
        ->allow_extra_args(false);
    command.add_option("--drop-writes", strike_.drop_writes, "PATH_SUBSTRING")->allow_extra_args(false);
    command
        .add_option("--leave-after", strike_.leave_after,
                    "Once the command has ended, let go of what is quiet this long")
        ->check(CLI::PositiveNumber);
    command.add_option("--timeout", strike_.timeout, "Seconds until all is killed (60)")->check(CLI::PositiveNumber);
    command.callback([this] {
      if (strike_.command.empty()) throw CLI::RequiredError("-- COMMAND");
      status_ = run_strike(strike_);
    });
  }

  void add_baselines() {
    CLI::App& command = node_command("baselines", "Do nictune's job as it is done without nictune",
                                     [this](const Node& node) { run_baseline(node, pattern_, parameters_); });
    command.add_option("PATTERN", pattern_)->required()->check(CLI::IsMember(baseline_patterns()));
    command.add_option("SETTING", parameters_, "Such as RPG_TIME_RESET_P1=100")->required();
  }

  CLI::App app_{"A virtual GPU node: the real mstconfig, ethtool, dcb and rdma over files"};
  fs::path root_;
  Blueprint blueprint_;
  unsigned count_ = 0;
  std::string prefix_ = "node", program_ = "all_reduce_perf", version_, pattern_;
  std::vector<std::string> parameters_;
  Buses buses_;
  bool stop_ = false;
  Traffic traffic_;
  Benchmark benchmark_;
  Strike strike_;
  int status_ = 0;
};

}  // namespace
}  // namespace rig

int main(int count, char** words) {
  try {
    return rig::CommandLine().run(count, words);
  } catch (const std::invalid_argument& error) {
    std::cerr << "nictune-rig: " << error.what() << '\n';
    return rig::bad_usage;
  } catch (const std::exception& error) {
    std::cerr << "nictune-rig: " << error.what() << '\n';
    return rig::failed;
  }
}
