#include "agent/cli/options.h"
#include "profiles/library.h"

namespace nictune {
namespace {

Answer list_profiles(const Root& root) {
  Json profiles = Json::array();
  std::vector<Row> rows;
  for (const std::string& name : profile_names(root)) {
    try {
      const Profile profile = load_profile(root, name);
      profiles.push_back(profile);
      rows.push_back({name, profile.description});
    } catch (const Error& error) {
      profiles.push_back({{"name", name}, {"error", error.what()}});
      rows.push_back({{name, Tone::bad}, std::string("NOT VALID: ") + error.what()});
    }
  }
  return {Exit::ok, [=] { return Json{{"profiles", profiles}}; }, [=](Page& page) { page.table(rows); }};
}

// A file that loads, with the long source as a comment so that it wraps.
void show_profile(Page& page, Profile profile) {
  if (!profile.source.empty()) page.verbatim(wrap_beside("# ", "# ", printable(std::exchange(profile.source, ""))));
  page.verbatim(profile_toml(profile));
}

}  // namespace

void add_profiles(Commands& commands) {
  const auto name = std::make_shared<std::string>();
  CLI::App& command =
      commands.add("profiles", "List the profiles, or show one in full", [=](const Invocation& invocation) -> Answer {
        const Root root(invocation.root);
        if (name->empty()) return list_profiles(root);
        const Profile profile = load_profile(root, *name);
        return {Exit::ok, [=] { return Json(profile); }, [=](Page& page) { show_profile(page, profile); }};
      });
  add_text(command, "PROFILE", "", "A name or a file", *name);
}

}  // namespace nictune
