// Whether anything would notice if a port's link dropped.
#include <thread>

#include "knobs/base/ranges.h"
#include "knobs/counters.h"
#include "knobs/qos.h"

namespace nictune {
namespace {

constexpr Seconds kTrafficWindow{0.2};
constexpr double kIdleBytesPerSecond = 1e6;  // above LLDP, ARP and monitoring

// For systems without the rdma tool: the processes that have the device's verbs file open.
Strings verbs_users(const Root& root, const Port& port) {
  const Path verbs = root / "sys/class/infiniband_verbs";
  const Strings files = filtered(
      list_folder(verbs), [&](const std::string& name) { return read_trimmed(verbs / name / "ibdev") == port.rdma; });
  Strings users;
  for (const std::string& pid : files.empty() ? Strings() : list_folder(root / "proc")) {
    const Path process = root / "proc" / pid;
    for (const std::string& descriptor : list_folder(process / "fd")) {
      std::error_code gone;
      if (!includes(files, std::filesystem::read_symlink(process / "fd" / descriptor, gone).filename())) continue;
      users.push_back(fmt::format("{} (pid {})", read_trimmed(process / "comm").value_or("?"), pid));
      break;
    }
  }
  return users;
}

// Nothing if it cannot be told. Of the kernel's queue pairs only connections count, such as NVMe's or Lustre's.
std::optional<Strings> queue_pair_users(const Tools& tools, const Port& port) {
  const Output run = tools.run_named("rdma", {"-j", "resource", "show", "qp"});
  if (run.status == kNotInstalled) return verbs_users(tools.root, port);
  const Json pairs = Json::parse(run.out, nullptr, false);
  if (!run.succeeded() || !pairs.is_array()) return std::nullopt;
  Strings users;
  for (const Json& item : pairs) {
    for (const Json& pair : item.is_array() ? item : Json::array({item})) {  // some versions nest a list for each link
      if (!pair.is_object()) return std::nullopt;
      if (pair.value("ifname", "") != port.rdma || (!pair.contains("pid") && pair.value("type", "") != "RC")) continue;
      std::string user = pair.value("comm", "?");
      if (pair.contains("pid")) user += fmt::format(" (pid {})", to_text(pair["pid"]));
      if (pair.value("comm", "") != "mlx5_ib" && !includes(users, user)) users.push_back(user);
    }
  }
  return users;
}

std::optional<double> bytes_moved(const Root& root, const Port& port) {
  const auto rdma = rdma_bytes(root, port);
  if (!rdma) return std::nullopt;
  const Path statistics = netdev_folder(root, port) / "statistics";
  return *rdma + read_number<double>(statistics / "rx_bytes").value_or(0) +
         read_number<double>(statistics / "tx_bytes").value_or(0);
}

}  // namespace

std::optional<std::string> port_in_use(const Tools& tools, const Port& port) {
  const auto before = bytes_moved(tools.root, port);
  const auto users = queue_pair_users(tools, port);
  if (!users) return "rdma could not list the port's users";
  if (!users->empty()) return "in use by " + join(*users);
  std::this_thread::sleep_for(kTrafficWindow);
  const auto after = bytes_moved(tools.root, port);
  if (!before || !after) return "its traffic counters cannot be read";
  if (*after - *before > kIdleBytesPerSecond * kTrafficWindow.count()) return "carrying traffic";
  return std::nullopt;
}

}  // namespace nictune
