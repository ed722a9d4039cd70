// Who is running nictune, and from where.
#include <unistd.h>

#include "agent/node/context.h"
#include "knobs/accounts.h"
#include "knobs/base/ranges.h"

namespace nictune {
namespace {

constexpr uid_t kNoLoginUid = 4294967295;
constexpr int kAncestorsSearched = 8;

// sudo drops SSH_CONNECTION, but the shell above it still has it.
std::string ssh_origin() {
  constexpr std::string_view name = "SSH_CONNECTION=";
  std::string pid = "self";
  for (int step = 0; step < kAncestorsSearched && pid != "0"; ++step) {
    const std::string environment = read_trimmed("/proc/" + pid + "/environ").value_or("");
    for (const std::string_view variable : split(environment, {"\0", 1})) {
      if (variable.starts_with(name)) {
        return std::string(variable.substr(name.size(), variable.find(' ') - name.size()));
      }
    }
    const std::string stat = read_trimmed("/proc/" + pid + "/stat").value_or("");
    const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1));
    pid = fields.size() > 1 ? fields[1] : "0";
  }
  return "";
}

}  // namespace

Actor current_actor(const Strings& arguments) {
  const uid_t login_uid = read_number<uid_t>("/proc/self/loginuid").value_or(kNoLoginUid);
  Actor actor{.login = user_record(login_uid == kNoLoginUid ? getuid() : login_uid).name,
              .claimed = environment_variable("SUDO_USER"),
              .has_login_uid = login_uid != kNoLoginUid,
              .ssh_origin = ssh_origin(),
              .command_line = join(mapped(arguments, shell_word), " ")};
  if (actor.claimed == actor.login) actor.claimed.clear();
  return actor;
}

}  // namespace nictune
