// A card's firmware: it answers access registers, and keeps each TLV as a file in default/, current/ and next/.
#pragma once
#include <cstdint>
#include <span>
#include <string>

namespace rig::devices {

enum class Status : uint32_t { ok = 0, unsupported = 4, bad_parameter = 7, no_resource = 8, internal_error = 0x70 };
enum class Method { query, write };

// A register's payload, one host-order word for each element.
using Payload = std::span<uint32_t>;

class Firmware {
 public:
  explicit Firmware(std::string folder) : folder_(std::move(folder)) {}

  long setting(const std::string& name) const;
  Status access(uint32_t register_id, Method method, Payload payload) const;

 private:
  uint32_t capability(uint32_t type) const;
  Status read_tlv(Payload payload) const;
  Status write_tlv(Payload payload) const;
  Status describe(Payload payload) const;
  bool strikes(const std::string& fault) const;

  std::string folder_;
};

}  // namespace rig::devices
