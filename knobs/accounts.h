// Users and groups. A static program has no NSS, so the system's own tools answer for LDAP.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace nictune {

struct UserRecord {
  std::string name;  // "uid 1234" for an account that the system does not know
  std::string home;
};
UserRecord user_record(uid_t uid);

std::vector<gid_t> groups_of(uid_t uid);

}  // namespace nictune
