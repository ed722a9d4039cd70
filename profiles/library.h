// Finding and reading profiles: the site's, the built-in ones, and files.
#pragma once

#include "profiles/profile.h"

namespace nictune {

// `name` is a file if it has a slash or ends in .toml. A site's profile comes before a built-in one of the same name.
Profile load_profile(const Root& root, const std::string& name);
Profile parse_profile(const Root& root, const UserFile& file);

Strings profile_names(const Root& root);
Path site_profile_path(const Root& root, const std::string& name);

// The profile's picture of the fabric, completed from the built-in lossless profile.
Standard standard_of(const Profile& profile);

}  // namespace nictune
