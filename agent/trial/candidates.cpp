#include "agent/trial/candidates.h"

#include <unistd.h>

#include "knobs/base/ranges.h"
#include "profiles/library.h"

namespace nictune {
namespace {

constexpr std::size_t kMostCandidates = 64;

[[noreturn]] void reject_trial(const std::string& cause) { throw Error(Exit::usage, cause, "nictune trial --help"); }

// Root writes only among the site's profiles; anyone else, such as a head's operator, in the working folder.
Path saved_path(const Context& context, const std::string& name) {
  return geteuid() == 0 || context.root.is_rehearsal() ? site_profile_path(context.root, name)
                                                       : Path("./" + name + ".toml");
}

}  // namespace

std::vector<Profile> sweep_candidates(const Strings& sweeps) {
  std::vector<Strings> combinations{{}};
  for (const std::string& sweep : sweeps) {
    const std::size_t equals = sweep.find('=');
    const auto values = split(std::string_view(sweep).substr(equals + 1), ",");
    if (equals == std::string::npos || values.empty()) {
      reject_trial(fmt::format("--sweep {}: write it as KNOB=VALUE,VALUE", sweep));
    }
    if (combinations.size() * values.size() > kMostCandidates) {
      reject_trial(fmt::format("the sweeps make over {} candidates", kMostCandidates));
    }
    std::vector<Strings> longer;
    for (const Strings& combination : combinations) {
      for (const std::string_view value : values) {
        longer.emplace_back(combination).push_back(sweep.substr(0, equals + 1).append(value));
      }
    }
    combinations = longer;
  }
  return mapped(sweeps.empty() ? std::vector<Strings>() : combinations, [](const Strings& assignments) {
    Profile profile{.name = join(assignments, " ")};
    add_typed_values(profile, assignments);
    return profile;
  });
}

void require_usable(const Context& context, const TrialRequest& request) {
  const auto& candidates = request.candidates;
  if (candidates.empty()) reject_trial("name a profile to try, or use --sweep");
  if (candidates.size() > kMostCandidates) reject_trial(fmt::format("over {} candidates", kMostCandidates));
  if (request.command.empty()) {
    reject_trial("give the benchmark after --, as in: nictune trial allreduce -- mpirun ... all_reduce_perf ...");
  }
  for (auto candidate = candidates.begin(); candidate != candidates.end(); ++candidate) {
    if (candidate->knobs.empty()) reject_trial(candidate->name + " sets no knob, and a trial sets nothing else");
    const auto twin = std::ranges::find(candidates, candidate->knobs, &Profile::knobs);
    if (twin != candidate) reject_trial(fmt::format("{} and {} have the same values", twin->name, candidate->name));
  }
  const std::string& name = request.save_as;
  if (name.empty()) return;
  if (shell_word(name) != name || name.find_first_of("/.") != std::string::npos) {
    reject_trial("--save takes a plain name, such as pods-tuned");
  }
  if (path_exists(saved_path(context, name)) || includes(profile_names(context.root), name)) {
    reject_trial(fmt::format("--save {}: there is such a profile already", name));
  }
}

Path save_winner(const Context& context, const TrialRequest& request, const TrialReport& report, std::size_t arm) {
  const Profile& tried = request.candidates.at(arm - 1);
  const ArmResult& result = report.arms.at(arm);
  const Profile saved{
      .description = "The winner of a trial: " + tried.name,
      .source = fmt::format("Trial {} on {}, {} rounds: busbw {:.1f} against {:.1f} GB/s, {:+.1f}% ({:g}% interval "
                            "{:+.1f}% to {:+.1f}%). Command: {}",
                            report.run, report.nodes.substr(0, 1000), report.rounds, result.mean.busbw,
                            report.arms.front().mean.busbw, result.change * 100, kConfidence * 100, result.low * 100,
                            result.high * 100, join(mapped(request.command, shell_word), " ").substr(0, 1000)),
      .knobs = tried.knobs,
      .wide_rates = tried.wide_rates};
  Path path = saved_path(context, request.save_as);
  std::filesystem::create_directories(path.parent_path());
  replace_file(path, profile_toml(saved));
  return path;
}

std::string apply_arguments(const Profile& candidate) {
  return join(
      mapped(candidate.knobs,
             [](const Assignment& knob) { return fmt::format("--set {}={}", knob.name(), value_label(knob.value)); }),
      " ");
}

}  // namespace nictune
