// The driver's side of the ethtool ioctl.
#pragma once
#include <string>

namespace rig::devices {

// `request` is the structure that the tool passed, which starts with its command. Returns what ioctl would.
int answer_ethtool(const std::string& interface, void* request);

}  // namespace rig::devices
