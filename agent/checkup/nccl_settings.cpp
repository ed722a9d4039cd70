#include "agent/checkup/nccl_settings.h"

#include <unistd.h>

#include "knobs/accounts.h"
#include "knobs/base/ranges.h"
#include "knobs/base/user_file.h"

namespace nictune {
namespace {

// As NCCL reads it: the first line wins, and no space, quote or carriage return is stripped.
std::optional<std::string> value_in_file(const Path& path, const std::string& name) {
  std::error_code absent;
  if (!is_regular_file(path, absent) || access(path.c_str(), R_OK) != 0 || !caller_can_read(path)) return std::nullopt;
  const UserFile file = read_user_file(path, 1, "cat " + shell_word(path.string()));
  for (const std::string_view line : split(file.text, "\n")) {
    if (line.starts_with(name + "=")) return std::string(line.substr(name.size() + 1));
  }
  return std::nullopt;
}

Finding nccl_finding(const std::string& item, const std::string& name, const std::optional<NcclSetting>& setting,
                     bool is_right, const std::string& effect, const std::string& right_value) {
  Finding finding{.item = item,
                  .grade = is_right ? Grade::pass : Grade::fail,
                  .found = setting ? fmt::format("{} in {}: {}", setting->value, setting->source, effect)
                                   : "not set here: " + effect};
  const std::string line = name + "=" + right_value;
  if (is_right) return finding;
  finding.mend = {!setting ? fmt::format("echo {} >> /etc/nccl.conf", line)
                  : setting->source.starts_with('/')
                      ? fmt::format("sed -i 's/^{}=.*/{}/' {}", name, line, shell_word(setting->source))
                      : "export " + line};
  return finding;
}

}  // namespace

std::optional<NcclSetting> nccl_setting(const Root& root, const std::string& name) {
  if (const std::string value = environment_variable(name.c_str()); !value.empty()) {
    return NcclSetting{value, "the environment"};
  }
  const auto caller = sudo_caller();
  const Path home = user_record(caller ? caller->uid : getuid()).home;
  for (const Path& path : {home / ".nccl.conf", Path("/etc/nccl.conf")}) {
    if (const auto value = value_in_file(root / path.relative_path().string(), name)) return NcclSetting{*value, path};
  }
  return std::nullopt;
}

std::optional<int> nccl_dscp(const Root& root) {
  const auto setting = nccl_setting(root, "NCCL_IB_TC");
  return setting ? std::optional(static_cast<int>(std::strtol(setting->value.c_str(), nullptr, 0) & 0xff) / 4)
                 : std::nullopt;
}

Strings nccl_selection(std::string_view value, const Strings& devices) {
  const bool excludes = value.starts_with('^');
  value.remove_prefix(excludes ? 1 : 0);
  const bool is_exact = value.starts_with('=');
  const auto entries = split(value.substr(is_exact ? 1 : 0), ",");
  return filtered(devices, [&](const std::string& device) {
    const bool matches =
        entries.empty() || std::ranges::any_of(entries, [&](std::string_view entry) {
          const std::string_view name = entry.substr(0, entry.find(':'));
          const bool port_fits =
              name == entry || std::strtol(std::string(entry.substr(name.size() + 1)).c_str(), nullptr, 10) == 1;
          return port_fits && (is_exact ? device == name : device.starts_with(name));
        });
    return matches != excludes;
  });
}

Finding check_nccl_devices(const Root& root, const Ports& compute, const Strings& active) {
  const auto setting = nccl_setting(root, "NCCL_IB_HCA");
  const Strings wanted = mapped(filtered(compute, &Port::owns_rdma_device), &Port::rdma);
  Strings candidates = wanted;
  extend(candidates, filtered(active, [&](const std::string& name) { return !includes(wanted, name); }));
  const Strings chosen = nccl_selection(setting ? setting->value : "", candidates);
  Finding finding = nccl_finding("nccl-hca", "NCCL_IB_HCA", setting, chosen == wanted,
                                 chosen.empty() ? "no NIC" : fold_names(chosen), "=" + join(wanted, ","));
  finding.wanted = "just " + fold_names(wanted);
  return finding;
}

Finding check_nccl_class(const Root& root, int roce_dscp) {
  const int dscp = nccl_dscp(root).value_or(0);
  Finding finding = nccl_finding("nccl-tc", "NCCL_IB_TC", nccl_setting(root, "NCCL_IB_TC"), dscp == roce_dscp,
                                 fmt::format("DSCP {}", dscp), std::to_string(roce_dscp * 4 + 2));
  finding.wanted = fmt::format("{} or {} (DSCP {})", roce_dscp * 4, roce_dscp * 4 + 2, roce_dscp);
  return finding;
}

}  // namespace nictune
