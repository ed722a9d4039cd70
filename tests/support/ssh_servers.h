#pragma once

#include <map>

#include "tests/support/programs.h"

namespace nictune::testing {

// A real sshd for each host, on a loopback address of its own, with keys that exist only in `folder`.
// A session finds its host's name in $NODE.
class SshServers {
 public:
  SshServers(Path folder, const Strings& hosts);

  // For ssh -F. It reaches these servers and nothing else.
  Path client_config() const { return folder_ / "ssh_config"; }
  Path client_key() const { return folder_ / "client_key"; }

  void start(const std::string& host, const std::string& extra_config = "");
  // New connections are refused; open ones go on.
  void stop(const std::string& host);
  std::string log(const std::string& host) const { return read_trimmed(folder_ / (host + ".log")).value_or(""); }

 private:
  Path folder_;
  std::map<std::string, std::string> endpoints_;
  std::map<std::string, Background> running_;
};

}  // namespace nictune::testing
