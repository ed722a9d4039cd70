// An interface's DCB settings, kept under netdev/IF/ in the kernel's own structures.
#include <linux/dcbnl.h>

#include "tests/rig/devices/netlink.h"

namespace rig::devices {
namespace {

std::string describe_dcb(const std::string& folder) {
  const std::string ieee = attribute(DCB_ATTR_IEEE_ETS, *load(folder + "/ets")) +
                           attribute(DCB_ATTR_IEEE_PFC, *load(folder + "/pfc")) +
                           attribute(DCB_ATTR_IEEE_APP_TABLE, *load(folder + "/app"));
  return attribute(DCB_ATTR_IEEE, ieee) + attribute(DCB_ATTR_DCBX, *load(folder + "/dcbx"));
}

void set_pfc(const std::string& folder, const std::string& wanted) {
  if (from_bytes<ieee_pfc>(*load(folder + "/pfc")).pfc_en != from_bytes<ieee_pfc>(wanted).pfc_en) {
    append(folder + "/link-bounces.log", "pfc\n");
  }
  store(folder + "/pfc", wanted);
}

// As in mlx5, a DSCP has one priority: a new entry replaces the old one.
void change_app(const std::string& folder, int command, const std::string& entry) {
  const auto subject = from_bytes<dcb_app>(entry);
  std::string table;
  for (const Attribute& kept : attributes(*load(folder + "/app"))) {
    const auto old = from_bytes<dcb_app>(kept.payload);
    const bool same_key = old.selector == subject.selector && old.protocol == subject.protocol;
    if (same_key && (command == DCB_CMD_IEEE_SET || old.priority == subject.priority)) continue;
    table += attribute(DCB_ATTR_IEEE_APP, kept.payload);
  }
  if (command == DCB_CMD_IEEE_SET) table += attribute(DCB_ATTR_IEEE_APP, entry);
  store(folder + "/app", table);
}

// Returns the driver's error number.
int change_dcb(const std::string& folder, int command, const std::string& settings) {
  if (load(folder + "/fault-dcb-error")) return EIO;
  for (const auto& [type, payload] : attributes(settings)) {
    if (type == DCB_ATTR_IEEE_ETS) store(folder + "/ets", payload);
    if (type == DCB_ATTR_IEEE_PFC) set_pfc(folder, payload);
    if (type != DCB_ATTR_IEEE_APP_TABLE) continue;
    for (const Attribute& entry : attributes(payload)) change_app(folder, command, entry.payload);
  }
  return 0;
}

}  // namespace

Answer answer_dcb(const std::string& request) {
  const auto header = from_bytes<dcbmsg>(request);
  const std::string body = request.substr(sizeof header);
  const std::string interface = find_attribute(body, DCB_ATTR_IFNAME);
  const std::string folder = root() + "/netdev/" + interface.substr(0, interface.find('\0'));
  if (!load(folder + "/pfc")) return {.error = ENODEV};
  const auto reply = [&](const std::string& content) { return Answer{.messages = {bytes_of(header) + content}}; };
  switch (header.cmd) {
    case DCB_CMD_IEEE_GET:
      return reply(describe_dcb(folder));
    case DCB_CMD_GDCBX:
      return reply(attribute(DCB_ATTR_DCBX, *load(folder + "/dcbx")));
    case DCB_CMD_IEEE_SET:
    case DCB_CMD_IEEE_DEL: {
      // The driver's error travels inside a successful reply, which is how dcb comes to overlook it.
      const int error = change_dcb(folder, header.cmd, find_attribute(body, DCB_ATTR_IEEE));
      return reply(attribute(DCB_ATTR_IEEE, bytes_of(static_cast<int8_t>(-error))));
    }
    default:
      return {.error = EOPNOTSUPP};
  }
}

}  // namespace rig::devices
