#include "journal/entry.h"

// The one-call interfaces load OpenSSL's providers and configuration, which would triple the program's start-up.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>

#include "knobs/base/ranges.h"

namespace nictune {

std::string Actor::who() const {
  return claimed.empty() || claimed == login ? login : fmt::format("{} (claimed: {})", login, claimed);
}

std::string describe_changes(const Changes& changes) {
  std::set<std::tuple<Setting, Value, Value>> distinct;
  for (const Change& change : changes) {
    if (is_hardware(change.layer)) distinct.emplace(change.setting, change.before, change.after);
  }
  Strings parts;
  for (const auto& [setting, before, after] : distinct) {
    parts.push_back(fmt::format("{} {} -> {}", setting->name, value_label(before), value_label(after)));
  }
  return join(parts);
}

Actor author_of(Kind kind, const Actor& actor) {
  return kind == Kind::external || kind == Kind::reboot ? Actor{name_of(kind)} : actor;
}

std::string sha256(std::string_view bytes) {
  SHA256_CTX context;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest.data(), &context);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace nictune
