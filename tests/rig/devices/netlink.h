// The kernel's side of the netlink requests that dcb and rdma make.
#pragma once
#include <linux/netlink.h>

#include <string>
#include <vector>

#include "tests/rig/devices/state.h"

namespace rig::devices {

struct Attribute {
  int type;
  std::string payload;
};

inline std::string attribute(uint16_t type, const std::string& payload) {
  std::string bytes = bytes_of(nlattr{static_cast<uint16_t>(sizeof(nlattr) + payload.size()), type}) + payload;
  bytes.resize(NLA_ALIGN(bytes.size()));
  return bytes;
}

inline std::vector<Attribute> attributes(const std::string& bytes) {
  std::vector<Attribute> found;
  for (size_t at = 0; at + sizeof(nlattr) <= bytes.size();) {
    const auto header = from_bytes<nlattr>(std::string_view(bytes).substr(at));
    if (header.nla_len < sizeof header) break;
    found.push_back(
        {header.nla_type & NLA_TYPE_MASK, bytes.substr(at + sizeof header, header.nla_len - sizeof header)});
    at += NLA_ALIGN(header.nla_len);
  }
  return found;
}

// The payload of the first attribute of that type; empty if there is none.
inline std::string find_attribute(const std::string& bytes, int wanted) {
  for (const auto& [type, payload] : attributes(bytes)) {
    if (type == wanted) return payload;
  }
  return {};
}

struct Answer {
  int error = 0;
  std::vector<std::string> messages;
};

// Each takes the request without its netlink header.
Answer answer_dcb(const std::string& request);
Answer answer_rdma(unsigned command, const std::string& request);

}  // namespace rig::devices
