#include "tests/rig/devices/gateway.h"

#include <sys/mman.h>

#include "tests/rig/devices/state.h"

namespace rig::devices {
namespace {

enum ConfigOffset : off_t {
  capability_list = 0x34,
  capability_header = 0x40,
  window_control = 0x44,
  window_ticket = 0x48,
  window_lock = 0x4c,
  window_address = 0x50,
  window_data = 0x54,
};

constexpr uint32_t vendor_capability = 0x09, space_supported = 1 << 29, write_flag = 1U << 31;
constexpr uint32_t hardware_id_at = 0xf0014, control_at = 0, mailbox_size_at = 0x1000, mailbox_at = 0x100000;

std::atomic<uint32_t>* map_semaphore(const std::string& path) {
  const int file = openat(AT_FDCWD, path.c_str(), O_RDWR | O_CLOEXEC);
  void* word = mmap(nullptr, sizeof(uint32_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (word == MAP_FAILED) {
    perror(path.c_str());
    abort();
  }
  close(file);
  return static_cast<std::atomic<uint32_t>*>(word);
}

}  // namespace

Gateway::Gateway(const std::string& firmware_folder)
    : firmware_(firmware_folder),
      hardware_id_(firmware_.setting("hardware-id")),
      semaphore_(map_semaphore(firmware_folder + "/semaphore")) {}

uint32_t Gateway::read(off_t offset) {
  switch (offset) {
    case capability_list:
      return capability_header;
    case capability_header:
      return vendor_capability;
    case window_control:
      return static_cast<uint32_t>(space_) | space_supported;
    case window_ticket:
      return ++ticket_;
    case window_lock:
      return owner_;
    case window_address:
      return address_;
    case window_data:
      return data_;
    default:
      return 0;
  }
}

void Gateway::write(off_t offset, uint32_t value) {
  if (offset == window_control) space_ = static_cast<Space>(value & 0xffff);
  if (offset == window_lock) owner_ = value;
  if (offset == window_data) data_ = value;
  if (offset != window_address) return;
  if (value & write_flag) {
    write_space(value & 0x3fffffff);
  } else {
    data_ = read_space(value);
  }
  address_ = value ^ write_flag;  // the flipped flag says that the access is done
}

uint32_t Gateway::read_space(uint32_t address) const {
  if (space_ == Space::cr) return address == hardware_id_at ? hardware_id_ : 0;
  if (space_ == Space::semaphore) return *semaphore_;
  if (address >= mailbox_at) return mailbox_.at((address - mailbox_at) / 4);
  if (address == mailbox_size_at) return sizeof mailbox_;
  return address == control_at ? control_ : 0;
}

void Gateway::write_space(uint32_t address) {
  if (space_ == Space::semaphore) {
    uint32_t unowned = 0;
    if (data_ == 0) {
      *semaphore_ = 0;
    } else {
      semaphore_->compare_exchange_strong(unowned, data_);
    }
  }
  if (space_ != Space::command) return;
  if (address >= mailbox_at) mailbox_.at((address - mailbox_at) / 4) = data_;
  if (address == control_at) control_ = data_ & 1 ? execute(data_ >> 16) : data_;
}

uint32_t Gateway::execute(uint32_t opcode) {
  constexpr uint32_t access_register = 0x9001, bad_opcode = 1 << 8;
  constexpr size_t header_words = 5;
  if (opcode != access_register) return opcode << 16 | bad_opcode;
  const Method method = (mailbox_[1] >> 8 & 0x7f) == 2 ? Method::write : Method::query;
  const Status status = firmware_.access(mailbox_[1] >> 16, method, Payload(mailbox_).subspan(header_words));
  mailbox_[0] = (mailbox_[0] & ~0x7f00U) | static_cast<uint32_t>(status) << 8;
  return opcode << 16;
}

}  // namespace rig::devices
