#include "profiles/library.h"

#include "knobs/base/ranges.h"
#include "profiles/builtin.h"
#include "profiles/toml_file.h"

namespace nictune {
namespace {

constexpr std::size_t kProfileLimitMib = 1;
constexpr std::size_t kLongestChain = 16;
constexpr std::string_view kBuiltinPrefix = "built-in ";

// What one file says, before it is laid over the profile that it extends.
struct ProfileFile {
  Profile own;
  std::optional<TomlItem> extends;
  std::optional<bool> wide_rates;
  std::vector<TomlItem> knobs;
};

std::string firmware_version(const TomlItem& item) {
  std::string version = item.text();
  const auto parts = split(version, ".");
  if (parts.size() != 3 ||
      !std::ranges::all_of(parts, [](auto part) { return parse_number<unsigned>(part).has_value(); })) {
    throw std::invalid_argument("min_firmware needs a version such as \"28.39.1002\"");
  }
  return version;
}

std::string scheduler_name(const TomlItem& item) {
  std::string name = lower(item.text());
  if (name_of(Json(name).get<Scheduler>()) != name) throw std::invalid_argument("scheduler is any, strict or weighted");
  return name;
}

ProfileFile read_keys(const UserFile& file) {
  ProfileFile found;
  Profile& own = found.own;
  using Item = const TomlItem&;
  const auto check_flag = [&](Item item) { own.check[lower(item.key)] = item.boolean(); };
  const auto check_bytes = [&](Item item) { own.check[lower(item.key)] = item.integer(0, 1LL << 32); };
  read_toml(file,
            {{"description", [&](Item item) { own.description = item.text(); }},
             {"source", [&](Item item) { own.source = item.text(); }},
             {"extends", [&](Item item) { found.extends = TomlItem{.line = item.line, .values = {item.text()}}; }},
             {"wide_rates", [&](Item item) { found.wide_rates = item.boolean(); }},
             {"knobs.*", [&](Item item) { found.knobs.push_back(item); }},
             {"qos.mtu", [&](Item item) { own.qos.mtu = item.integer(1280, 9978); }},
             {"qos.roce_dscp", [&](Item item) { own.qos.roce_dscp = item.integer(0, 63); }},
             {"qos.roce_priority", [&](Item item) { own.qos.roce_priority = item.integer(0, 7); }},
             {"qos.pfc", [&](Item item) { own.qos.pfc = item.boolean(); }},
             {"check.pfc_watchdog", check_flag},
             {"check.adaptive_routing", check_flag},
             {"check.ecn_min_bytes", check_bytes},
             {"check.ecn_max_bytes", check_bytes},
             {"check.ecn_probability", [&](Item item) { own.check["ecn_probability"] = item.integer(1, 100); }},
             {"check.scheduler", [&](Item item) { own.check["scheduler"] = scheduler_name(item); }},
             {"check.min_firmware", [&](Item item) { own.check["min_firmware"] = firmware_version(item); }}},
            "nictune profiles lossless");
  return found;
}

void add_knobs(Profile& profile, const UserFile& file, const std::vector<TomlItem>& items) {
  std::map<std::pair<int, Setting>, std::pair<Assignment, TomlItem>> named;  // values for every port come first
  for (const TomlItem& item : items) {
    try {
      const Assignment knob = parse_assignment(item.key, item.text(), profile.wide_rates);
      const auto [earlier, is_new] = named.try_emplace({knob.port, knob.setting}, knob, item);
      if (is_new) continue;
      const TomlItem& first = earlier->second.second;
      throw std::invalid_argument(fmt::format("{} is the same knob as {} on line {}", item.key, first.key, first.line));
    } catch (const std::invalid_argument& cause) {
      throw file.error(item.line, cause.what(), "nictune knobs");
    }
  }
  for (const auto& [place, knob] : named) profile.assign(knob.first);
}

void overlay_fabric(Profile& base, const Profile& own) {
  if (own.qos.mtu) base.qos.mtu = own.qos.mtu;
  if (own.qos.roce_dscp) base.qos.roce_dscp = own.qos.roce_dscp;
  if (own.qos.roce_priority) base.qos.roce_priority = own.qos.roce_priority;
  if (own.qos.pfc) base.qos.pfc = own.qos.pfc;
  base.check.update(own.check);
}

std::optional<std::string> contradiction(const Profile& profile) {
  if ((profile.qos.pfc || profile.qos.roce_dscp) && !profile.qos.roce_priority) {
    return "[qos] needs roce_priority beside pfc or roce_dscp";
  }
  for (const Assignment& knob : profile.knobs) {
    if (knob.setting->name == "np_cnp_dscp" && knob.value == profile.qos.roce_dscp) {
      return "np_cnp_dscp equals roce_dscp, so CNPs would queue behind the traffic that they should slow";
    }
  }
  if (profile.check.value("ecn_min_bytes", 0LL) > profile.check.value("ecn_max_bytes", 1LL << 32)) {
    return "ecn_min_bytes is above ecn_max_bytes";
  }
  return std::nullopt;
}

class Loader {
 public:
  explicit Loader(const Root& root) : root_(root) {}

  Profile load(const UserFile& file) {
    chain_.push_back(identity(file));
    const ProfileFile found = read_keys(file);
    Profile profile = found.extends ? load_parent(file, *found.extends) : Profile();
    profile.name = is_builtin(file) ? file.name.substr(kBuiltinPrefix.size()) : Path(file.name).stem().string();
    profile.description = found.own.description;
    profile.source = found.own.source;
    profile.wide_rates = found.wide_rates.value_or(profile.wide_rates);
    add_knobs(profile, file, found.knobs);
    overlay_fabric(profile, found.own);
    if (const auto cause = contradiction(profile)) throw file.error(0, *cause, "nictune profiles lossless");
    if (profile.knobs.empty() && !profile.describes_fabric()) {
      throw file.error(0, "the profile sets nothing", "nictune profiles allreduce");
    }
    if (!file.quotable) profile.description = profile.source = "";
    return profile;
  }

  // `child` is the file that names it in `extends`, if one does.
  std::optional<UserFile> find(const std::string& name, const UserFile* child) const {
    const Path beside = child == nullptr ? Path() : Path(child->name).parent_path();
    if (contains(name, "/") || lower(name).ends_with(".toml")) {
      return child == nullptr || path_exists(beside / name) ? std::optional(read(beside / name)) : std::nullopt;
    }
    const Path site = site_profile_path(root_, name);
    const auto builtin = lookup(builtin_profiles(), lower(name));
    // A site's profile may build on the built-in one whose name it takes.
    const bool wants_builtin = builtin && child != nullptr && (is_builtin(*child) || child->name == site);
    if (path_exists(site) && !wants_builtin) {
      require_trusted(site, "the profile");
      return read(site);
    }
    if (builtin) return UserFile{std::string(kBuiltinPrefix) + lower(name), *builtin};
    for (const Path& path : {beside / (name + ".toml"), beside / name}) {
      if (!name.empty() && path_exists(path)) return read(path);
    }
    return std::nullopt;
  }

  std::string no_such_profile(const std::string& name) const {
    return fmt::format("no profile is named {}{}", name, suggestion(name, profile_names(root_)));
  }

 private:
  static bool is_builtin(const UserFile& file) { return file.name.starts_with(kBuiltinPrefix); }
  static UserFile read(const Path& path) { return read_user_file(path, kProfileLimitMib, "nictune profiles"); }

  static std::string identity(const UserFile& file) {
    std::error_code not_a_file;
    const Path path = std::filesystem::canonical(file.name, not_a_file);
    return not_a_file ? file.name : path.string();
  }

  Profile load_parent(const UserFile& file, const TomlItem& extends) {
    const auto refusal = [&](const std::string& cause) { return file.error(extends.line, cause, "nictune profiles"); };
    const auto parent = find(extends.text(), &file);
    if (!parent) throw refusal(no_such_profile(extends.text()));
    if (includes(chain_, identity(*parent))) {
      throw refusal(fmt::format("extends forms a cycle: {} -> {}", join(chain_, " -> "), identity(*parent)));
    }
    if (chain_.size() == kLongestChain) throw refusal(fmt::format("extends goes over {} profiles deep", kLongestChain));
    return load(*parent);
  }

  const Root& root_;
  Strings chain_;
};

}  // namespace

Profile load_profile(const Root& root, const std::string& name) {
  Loader loader(root);
  const auto file = loader.find(name, nullptr);
  if (!file) throw Error(Exit::usage, loader.no_such_profile(name), "nictune profiles");
  return loader.load(*file);
}

Profile parse_profile(const Root& root, const UserFile& file) { return Loader(root).load(file); }

Strings profile_names(const Root& root) {
  Strings names;
  for (const auto& [name, text] : builtin_profiles()) names.push_back(name);
  for (const Path file : list_folder(root / "etc/nictune/profiles")) {
    if (file.extension() == ".toml" && !includes(names, file.stem())) names.push_back(file.stem());
  }
  return names;
}

Path site_profile_path(const Root& root, const std::string& name) {
  return root / "etc/nictune/profiles" / (name + ".toml");
}

Standard standard_of(const Profile& profile) {
  Profile whole = parse_profile(Root(), {"built-in lossless", builtin_profiles().at("lossless")});
  overlay_fabric(whole, profile);
  for (const Assignment& knob : profile.knobs) {
    if (knob.value >= 0) whole.assign(knob);
  }
  const auto values = whole.values_for(1);
  Json members = whole.check;
  members.update(whole.qos);
  members["cnp_dscp"] = values.at(Setting::named("np_cnp_dscp"));
  members["cnp_priority"] = values.at(Setting::named("np_cnp_prio"));
  Standard standard = members;
  standard.pfc_watchdog &= standard.pfc;
  return standard;
}

}  // namespace nictune
