// The RDMA devices and their queue pairs. rig/jobs/DEVICE holds the pid of a process that uses DEVICE.
#include <dirent.h>
#include <rdma/rdma_netlink.h>

#include <set>

#include "tests/rig/devices/netlink.h"

namespace rig::devices {
namespace {

enum class QueuePairType : uint8_t { gsi = 1, reliable_connection = 2 };
constexpr uint8_t ready_to_send = 3;
constexpr uint32_t only_port = 1, first_user_queue_pair = 0x100, queue_pairs_of_a_job = 2;

// A device's index is its place in this list.
std::vector<std::string> rdma_devices() {
  std::set<std::string> names;
  if (DIR* folder = REAL(opendir)((root() + "/sys/class/infiniband").c_str())) {
    while (const dirent* entry = readdir(folder)) {
      if (entry->d_name[0] != '.') names.insert(entry->d_name);
    }
    closedir(folder);
  }
  return {names.begin(), names.end()};
}

std::string word_attribute(uint16_t type, uint32_t value) { return attribute(type, bytes_of(value)); }
std::string text_attribute(uint16_t type, const std::string& text) { return attribute(type, text + '\0'); }

std::string device_handle(uint32_t index, const std::string& name) {
  return word_attribute(RDMA_NLDEV_ATTR_DEV_INDEX, index) + text_attribute(RDMA_NLDEV_ATTR_DEV_NAME, name) +
         word_attribute(RDMA_NLDEV_ATTR_PORT_INDEX, only_port);
}

std::string queue_pair(uint32_t number, QueuePairType type, const std::string& details) {
  return attribute(
      RDMA_NLDEV_ATTR_RES_QP_ENTRY,
      word_attribute(RDMA_NLDEV_ATTR_PORT_INDEX, only_port) + word_attribute(RDMA_NLDEV_ATTR_RES_LQPN, number) +
          word_attribute(RDMA_NLDEV_ATTR_RES_SQ_PSN, 0) + attribute(RDMA_NLDEV_ATTR_RES_TYPE, bytes_of(type)) +
          attribute(RDMA_NLDEV_ATTR_RES_STATE, bytes_of(ready_to_send)) + details);
}

std::string queue_pairs(const std::string& device) {
  std::string table = queue_pair(1, QueuePairType::gsi, text_attribute(RDMA_NLDEV_ATTR_RES_KERN_NAME, "ib_core"));
  const uint32_t pid = load_number(root() + "/rig/jobs/" + device);
  for (uint32_t i = 0; pid != 0 && i < queue_pairs_of_a_job; ++i) {
    const uint32_t number = first_user_queue_pair + i;
    table +=
        queue_pair(number, QueuePairType::reliable_connection,
                   word_attribute(RDMA_NLDEV_ATTR_RES_RQPN, number) + word_attribute(RDMA_NLDEV_ATTR_RES_RQ_PSN, 0) +
                       word_attribute(RDMA_NLDEV_ATTR_RES_PDN, 1) + word_attribute(RDMA_NLDEV_ATTR_RES_PID, pid));
  }
  return attribute(RDMA_NLDEV_ATTR_RES_QP, table);
}

}  // namespace

Answer answer_rdma(unsigned command, const std::string& request) {
  const std::vector<std::string> devices = rdma_devices();
  if (command == RDMA_NLDEV_CMD_GET) {
    Answer answer;
    for (uint32_t index = 0; index < devices.size(); ++index) {
      answer.messages.push_back(device_handle(index, devices[index]));
    }
    return answer;
  }
  if (command != RDMA_NLDEV_CMD_RES_QP_GET) return {.error = EOPNOTSUPP};
  const auto index = from_bytes<uint32_t>(find_attribute(request, RDMA_NLDEV_ATTR_DEV_INDEX));
  if (index >= devices.size()) return {.error = EINVAL};
  return {.messages = {device_handle(index, devices[index]) + queue_pairs(devices[index])}};
}

}  // namespace rig::devices
