#include "knobs/accounts.h"

#include "knobs/tools.h"

namespace nictune {
namespace {

std::string ask_system(std::string_view tool, const Strings& arguments) {
  return Tools{Root(), Seconds(5)}.run_named(tool, arguments).out;
}

std::optional<UserRecord> find_user(const std::string& passwd, uid_t uid) {
  for (const std::string_view line : split(passwd, "\n")) {
    const auto fields = split(line, ":");
    if (fields.size() >= 6 && parse_number<uid_t>(fields[2]) == uid) {
      return UserRecord{std::string(fields.front()), std::string(fields[fields.size() - 2])};
    }
  }
  return std::nullopt;
}

}  // namespace

UserRecord user_record(uid_t uid) {
  auto user = find_user(read_trimmed("/etc/passwd").value_or(""), uid);
  if (!user) user = find_user(ask_system("getent", {"passwd", std::to_string(uid)}), uid);
  return user.value_or(UserRecord{fmt::format("uid {}", uid), "/"});
}

std::vector<gid_t> groups_of(uid_t uid) {
  const std::string listed = ask_system("id", {"-G", std::to_string(uid)});
  std::vector<gid_t> groups;
  for (const std::string_view word : split(listed)) {
    if (const auto group = parse_number<gid_t>(word)) groups.push_back(*group);
  }
  return groups;
}

}  // namespace nictune
