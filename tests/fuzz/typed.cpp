// What people type on the command line, and what is done to their text.
#include "agent/checkup/nccl_settings.h"
#include "agent/fleet/rollout.h"
#include "agent/trial/trial.h"
#include "tests/fuzz/fuzz.h"

void nictune::fuzz(std::string_view input) {
  const std::string shown = printable(input);
  require(shown.find_first_of("\n\r\x1b") == std::string::npos);
  const std::string wrapped = wrap_beside("> ", "  ", shown);
  for (const std::string_view line : split(wrapped, "\n")) require(width_of(line) <= kPageWidth);
  if (const auto duration = parse_duration(input)) require(!format_duration(*duration).empty());
  if (const auto time = Time::parse(input)) require(Time::parse(time->iso()) == time);
  require(nccl_selection(input, {"mlx5_1", "mlx5_10"}).size() <= 2);

  const std::string text(input);
  if (input.starts_with('m')) {
    require(!fold_names(expand_device_list(input)).empty());
  } else if (contains(input, "=")) {
    require(!sweep_candidates({text}).front().knobs.empty());
  } else {
    require(wave_ends(text, 100).back() == 100);
  }
}
