// Profiles and the configuration.
#include "profiles/config.h"
#include "profiles/library.h"
#include "tests/fuzz/fuzz.h"

void nictune::fuzz(std::string_view input) {
  const UserFile file{"/nonexistent/input.toml", std::string(input)};
  if (input.starts_with("# config")) {
    require(parse_config(file).tool_timeout > Seconds(0));
  } else if (!contains(input, "extends") || input.find_first_of("/\\") == std::string_view::npos) {  // opens no file
    const Profile profile = parse_profile(Root(), file);
    for (const Assignment& knob : profile.knobs) {
      require(knob.value == kFactoryDefault || knob.value >= knob.setting->min);
    }
    require(standard_of(profile).mtu > 0 && (profile.knobs.empty() || profile.values_for(1).size() <= 23));
  }
}
