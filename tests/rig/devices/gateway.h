// A function's PCI configuration space. Its vendor capability is a window on the CR, command and semaphore spaces.
#pragma once
#include <sys/types.h>

#include <array>
#include <atomic>

#include "tests/rig/devices/firmware.h"

namespace rig::devices {

class Gateway {
 public:
  explicit Gateway(const std::string& firmware_folder);

  uint32_t read(off_t offset);
  void write(off_t offset, uint32_t value);

 private:
  enum class Space : uint32_t { cr = 2, command = 3, semaphore = 0xa };

  uint32_t read_space(uint32_t address) const;
  void write_space(uint32_t address);
  uint32_t execute(uint32_t opcode);

  Firmware firmware_;
  uint32_t hardware_id_;
  std::atomic<uint32_t>* semaphore_;  // mapped from a file: all processes share it, and a killed one leaves it held
  Space space_ = Space::cr;
  uint32_t ticket_ = 0, owner_ = 0, address_ = 0, data_ = 0, control_ = 0;
  std::array<uint32_t, 208> mailbox_{};
};

}  // namespace rig::devices
