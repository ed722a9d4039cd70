#include "tests/rig/devices/firmware.h"

#include <endian.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "tests/rig/devices/state.h"

namespace rig::devices {
namespace {

enum Register : uint32_t {
  mgir = 0x9020,
  mnvda = 0x9024,
  mfrl = 0x9028,
  mnvqc = 0x9030,
  mnvqgc = 0x9034,
  mqis = 0x9064
};

constexpr size_t tlv_header_words = 3;
constexpr size_t tlv_data_words = 64;
constexpr std::chrono::milliseconds default_hang{30'000};

std::string hex(uint32_t value) {
  std::array<char, 9> text{};
  snprintf(text.data(), text.size(), "%08x", value);
  return text.data();
}

void fill(Payload words, std::string bytes) {
  bytes.resize(words.size_bytes());
  memcpy(words.data(), bytes.data(), bytes.size());
  for (uint32_t& word : words) word = be32toh(word);
}

// In a port's DCQCN TLV the byte is the lowest of RPG_HAI_RATE. A shorter TLV loses a bit of its first word.
void corrupt(std::string& bytes) {
  constexpr size_t hai_rate_byte = 0x1b;
  bytes.at(bytes.size() > hai_rate_byte ? hai_rate_byte : 3) ^= 1;
}

// An orphaned tool has a new parent, which did not launch it and must not be harmed.
void kill_caller() {
  const char* caller = getenv("RIG_CALLER");
  const pid_t parent = getppid();
  if (caller && parent > 1 && std::to_string(parent) == caller) kill(parent, SIGKILL);
}

}  // namespace

long Firmware::setting(const std::string& name) const { return load_number(folder_ + "/" + name); }

Status Firmware::access(uint32_t register_id, Method method, Payload payload) const {
  const char* verb = method == Method::write ? " write " : " read ";
  append(folder_ + "/commands.log", hex(register_id).substr(4) + verb + hex(payload[1]) + "\n");
  std::this_thread::sleep_for(std::chrono::microseconds(setting("latency-us")));
  switch (register_id) {
    case mgir:
      payload[1] = setting("ports") << 16;
      payload[2] = setting("hardware-id");
      return Status::ok;
    case mnvda:
      return method == Method::write ? write_tlv(payload) : read_tlv(payload);
    case mfrl:
      return setting("fault-power-cycle") ? Status::bad_parameter : Status::ok;
    case mnvqc:
      payload[1] = capability(payload[0]);
      return Status::ok;
    case mnvqgc:
      payload[0] = 3;  // default and current values are readable
      return Status::ok;
    case mqis:
      return describe(payload);
    default:
      return Status::unsupported;
  }
}

uint32_t Firmware::capability(uint32_t type) const {
  constexpr uint32_t readable = 1, writable = 2, version_one = 1 << 4;
  if (!load(folder_ + "/default/" + hex(type))) return 0;
  return version_one | readable | (setting("fault-read-only") ? 0 : writable);
}

Status Firmware::read_tlv(Payload payload) const {
  constexpr uint32_t wants_default = 1 << 23, wants_current = 1 << 22;
  const char* layer = payload[0] & wants_default ? "/default/" : payload[0] & wants_current ? "/current/" : "/next/";
  auto bytes = load(folder_ + layer + hex(payload[1]));
  if (!bytes) bytes = load(folder_ + "/default/" + hex(payload[1]));
  if (!bytes) return Status::no_resource;
  fill(payload.subspan(tlv_header_words, tlv_data_words), *bytes);
  return Status::ok;
}

Status Firmware::write_tlv(Payload payload) const {
  if (strikes("fault-write-error")) return Status::internal_error;
  if (strikes("fault-write-hang")) {
    const bool chosen = load(folder_ + "/hang-ms").has_value();
    std::this_thread::sleep_for(chosen ? std::chrono::milliseconds(setting("hang-ms")) : default_hang);
  }
  if (strikes("fault-write-lost")) return Status::ok;
  std::string bytes;
  for (const uint32_t word : payload.subspan(tlv_header_words, tlv_data_words)) bytes += bytes_of(htobe32(word));
  bytes.resize(payload[0] & 0x1ff);
  if (strikes("fault-write-corrupt")) corrupt(bytes);
  store(folder_ + "/next/" + hex(payload[1]), bytes);
  if (strikes("fault-kill-caller")) kill_caller();
  return Status::ok;
}

// The tool fetches the card's name and description eight bytes at a time.
Status Firmware::describe(Payload payload) const {
  const std::string text = load_line(folder_ + ((payload[0] & 0xff) == 1 ? "/name" : "/description"));
  const size_t offset = std::min<size_t>(payload[2] >> 16, text.size());
  const std::string part = text.substr(offset, std::min(payload[2] & 0xffff, 8U));
  payload[1] = text.size();
  payload[2] = (payload[2] & 0xffff0000) | part.size();
  fill(payload.subspan(4, 2), part);
  return Status::ok;
}

// A fault file holds N: the Nth write from now is struck, once. A negative N strikes every write.
bool Firmware::strikes(const std::string& fault) const {
  const long left = setting(fault);
  if (left > 0) store(folder_ + "/" + fault, std::to_string(left - 1));
  return left == 1 || left < 0;
}

}  // namespace rig::devices
