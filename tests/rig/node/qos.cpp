#include "tests/rig/node/qos.h"

#include <linux/dcbnl.h>
#include <linux/netlink.h>

#include <cstring>

namespace rig {
namespace {

struct AppEntry {
  nlattr header;
  dcb_app app;
};

template <class T>
std::string_view view_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

ieee_ets default_ets() {
  ieee_ets ets{.ets_cap = IEEE_8021QAZ_MAX_TCS, .prio_tc = {1, 0, 2, 3, 4, 5, 6, 7}};
  memset(ets.tc_tx_bw, 100, sizeof ets.tc_tx_bw);
  memset(ets.tc_tsa, IEEE_8021QAZ_TSA_VENDOR, sizeof ets.tc_tsa);
  return ets;
}

std::string default_dscp_entries() {
  std::string entries;
  for (uint16_t dscp = 0; dscp < 64; ++dscp) {
    entries += view_bytes(AppEntry{{sizeof(AppEntry), DCB_ATTR_IEEE_APP},
                                   {IEEE_8021QAZ_APP_SEL_DSCP, static_cast<uint8_t>(dscp / 8), dscp}});
  }
  return entries;
}

}  // namespace

void reset_qos(const Node& node, const Function& function, Constants& constants) {
  const bool lossless = node.shape().qos == BootQos::lossless;
  ieee_pfc pfc;
  memset(&pfc, 0, sizeof pfc);  // padding too, as the bytes go into a file
  pfc.pfc_cap = IEEE_8021QAZ_MAX_TCS;
  pfc.pfc_en = lossless ? 1 << roce_priority : 0;
  pfc.delay = 7;
  const uint8_t dcbx = DCB_CAP_DCBX_HOST | DCB_CAP_DCBX_VER_CEE | DCB_CAP_DCBX_VER_IEEE;
  const fs::path state = node.driver_state(function);
  put_line(node.net(function) / "mtu", lossless ? "9000" : "1500");
  constants.bytes(state / "pfc", view_bytes(pfc));
  constants.bytes(state / "ets", view_bytes(default_ets()));
  constants.bytes(state / "app", lossless ? default_dscp_entries() : "");
  put_bytes(state / "dcbx", view_bytes(dcbx));
}

uint8_t pfc_mask(const Node& node, const Function& function) {
  return required_bytes(node.driver_state(function) / "pfc").at(offsetof(ieee_pfc, pfc_en));
}

std::multimap<unsigned, unsigned> dscp_table(const Node& node, const Function& function) {
  const std::string entries = required_bytes(node.driver_state(function) / "app");
  std::multimap<unsigned, unsigned> table;
  for (size_t at = 0; at + sizeof(AppEntry) <= entries.size(); at += sizeof(AppEntry)) {
    AppEntry entry{};
    memcpy(&entry, &entries[at], sizeof entry);
    if (entry.app.selector == IEEE_8021QAZ_APP_SEL_DSCP) table.emplace(entry.app.protocol, entry.app.priority);
  }
  return table;
}

}  // namespace rig
