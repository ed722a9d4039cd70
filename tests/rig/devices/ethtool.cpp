#include "tests/rig/devices/ethtool.h"

#include <linux/dcbnl.h>
#include <linux/ethtool.h>

#include <vector>

#include "tests/rig/devices/state.h"

namespace rig::devices {
namespace {

struct Statistic {
  std::string name;
  uint64_t value;
};

uint8_t pfc_mask(const std::string& interface) {
  return from_bytes<ieee_pfc>(load(root() + "/netdev/" + interface + "/pfc").value_or("")).pfc_en;
}

// The driver lists a priority's pause counters only while PFC is on for it, and the link's only while PFC is off.
bool is_listed(std::string_view name, uint8_t mask) {
  if (name.find("_global_pause") != std::string_view::npos) return mask == 0;
  const size_t at = name.find("_prio");
  if (at == std::string_view::npos || name.find("_pause") == std::string_view::npos) return true;
  return mask >> (name[at + strlen("_prio")] - '0') & 1;
}

std::vector<Statistic> listed_statistics(const std::string& table, uint8_t mask) {
  std::vector<Statistic> rows;
  for (size_t line = 0, space = 0; (space = table.find(' ', line)) != std::string::npos;) {
    Statistic row{table.substr(line, space - line), strtoull(&table[space], nullptr, 10)};
    if (is_listed(row.name, mask)) rows.push_back(std::move(row));
    line = std::min(table.find('\n', space), table.size()) + 1;
  }
  return rows;
}

void describe_driver(const std::string& interface, size_t statistics, ethtool_drvinfo& info) {
  std::array<char, 256> target{};
  const std::string link = root() + "/sys/class/net/" + interface + "/device";
  const ssize_t size = readlinkat(AT_FDCWD, link.c_str(), target.data(), target.size());
  const std::string device(target.data(), size > 0 ? size : 0);
  const std::string address = device.substr(device.rfind('/') + 1);
  const std::string firmware = root() + "/rig/functions/" + address;
  const std::string version = load_line(firmware + "/version") + " (" + load_line(firmware + "/board-id") + ")";
  info = {.cmd = ETHTOOL_GDRVINFO, .driver = "mlx5_core", .version = "virtual"};
  version.copy(info.fw_version, sizeof info.fw_version - 1);
  address.copy(info.bus_info, sizeof info.bus_info - 1);
  info.n_stats = statistics;
}

void describe_link(ethtool_cmd& link) {
  link = {.cmd = ETHTOOL_GSET, .supported = SUPPORTED_FIBRE, .duplex = DUPLEX_FULL, .port = PORT_FIBRE};
  ethtool_cmd_speed_set(&link, 400'000);
}

// The lower and first upper page of an SFF-8636 transceiver.
std::string transceiver_memory() {
  std::string memory(ETH_MODULE_SFF_8636_LEN, '\0');
  const auto put = [&](size_t at, std::string_view bytes) { memory.replace(at, bytes.size(), bytes); };
  put(0, "\x11\x07\x04");  // QSFP28, revision, flat memory
  put(22, "\x2d\x80");     // 45.5 degrees
  put(26, "\x80\xe8");     // 3.3 V
  for (size_t lane = 0; lane < 4; ++lane) {
    put(34 + 2 * lane, "\x27\x10");  // 1 mW received
    put(42 + 2 * lane, "\x0d\xac");  // 7 mA of bias
    put(50 + 2 * lane, "\x27\x10");  // 1 mW sent
  }
  put(128, "\x11");
  put(148, "VIRTUAL         ");
  put(168, "VIRTUAL-QSFP    A1");
  put(196, "0000000000000001260101  \x0c");  // serial number, date, and that power is measured
  return memory;
}

}  // namespace

int answer_ethtool(const std::string& interface, void* request) {
  const auto table = load(root() + "/netdev/" + interface + "/statistics");
  if (!table) return fail(ENODEV);
  const uint8_t mask = pfc_mask(interface);
  const std::vector<Statistic> rows = listed_statistics(*table, mask);
  switch (*static_cast<uint32_t*>(request)) {
    case ETHTOOL_GSSET_INFO: {
      auto& sets = *static_cast<ethtool_sset_info*>(request);
      sets.sset_mask &= 1U << ETH_SS_STATS;
      if (sets.sset_mask) sets.data[0] = rows.size();
      return 0;
    }
    case ETHTOOL_GSTRINGS: {
      // The tool sized its buffer by an earlier answer, and a change of PFC since then may have added rows.
      auto& names = *static_cast<ethtool_gstrings*>(request);
      for (size_t i = 0; i < std::min<size_t>(rows.size(), names.len); ++i) {
        rows[i].name.copy(reinterpret_cast<char*>(names.data) + i * ETH_GSTRING_LEN, ETH_GSTRING_LEN);
      }
      return 0;
    }
    case ETHTOOL_GSTATS: {
      auto& values = *static_cast<ethtool_stats*>(request);
      for (size_t i = 0; i < std::min<size_t>(rows.size(), values.n_stats); ++i) values.data[i] = rows[i].value;
      return 0;
    }
    case ETHTOOL_GDRVINFO:
      describe_driver(interface, rows.size(), *static_cast<ethtool_drvinfo*>(request));
      return 0;
    case ETHTOOL_GSET:
      describe_link(*static_cast<ethtool_cmd*>(request));
      return 0;
    case ETHTOOL_GLINK:
      static_cast<ethtool_value*>(request)->data =
          load_line(root() + "/sys/class/net/" + interface + "/operstate") == "up";
      return 0;
    case ETHTOOL_GPAUSEPARAM:
      *static_cast<ethtool_pauseparam*>(request) = {ETHTOOL_GPAUSEPARAM, 0, mask == 0, mask == 0};
      return 0;
    case ETHTOOL_GMODULEINFO:
      *static_cast<ethtool_modinfo*>(request) = {ETHTOOL_GMODULEINFO, ETH_MODULE_SFF_8636, ETH_MODULE_SFF_8636_LEN};
      return 0;
    case ETHTOOL_GMODULEEEPROM: {
      auto& part = *static_cast<ethtool_eeprom*>(request);
      if (part.offset > ETH_MODULE_SFF_8636_LEN) return fail(EINVAL);
      transceiver_memory().copy(reinterpret_cast<char*>(part.data), part.len, part.offset);
      return 0;
    }
    default:
      return fail(EOPNOTSUPP);
  }
}

}  // namespace rig::devices
