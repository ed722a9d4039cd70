// How NCCL would choose NICs and mark packets, as far as this host's files and environment say.
#pragma once

#include "agent/node/finding.h"
#include "knobs/inventory.h"

namespace nictune {

struct NcclSetting {
  std::string value;
  std::string source;
};

// The environment beats ~/.nccl.conf, which beats /etc/nccl.conf.
std::optional<NcclSetting> nccl_setting(const Root& root, const std::string& name);

// The DSCP that NCCL_IB_TC gives, if it is set.
std::optional<int> nccl_dscp(const Root& root);

// Those of `devices` that a value of NCCL_IB_HCA selects.
Strings nccl_selection(std::string_view value, const Strings& devices);

// `active` are all RDMA devices of the node with a link.
Finding check_nccl_devices(const Root& root, const Ports& compute, const Strings& active);
Finding check_nccl_class(const Root& root, int roce_dscp);

}  // namespace nictune
