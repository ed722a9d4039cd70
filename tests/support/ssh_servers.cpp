#include "tests/support/ssh_servers.h"

#include <arpa/inet.h>
#include <unistd.h>

#include "knobs/accounts.h"

namespace nictune::testing {
namespace {

// The address has the process id in it, so that no other test can take the port while its server is down.
std::string own_loopback_address(std::size_t host) {
  return fmt::format("127.{}.{}.{}", getpid() / 256 % 254 + 1, getpid() % 256, host + 1);
}

int free_port_on(const std::string& address) {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in name{.sin_family = AF_INET};
  inet_pton(AF_INET, address.c_str(), &name.sin_addr);
  socklen_t size = sizeof name;
  auto* generic = reinterpret_cast<sockaddr*>(&name);
  if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), address);
  }
  return ntohs(name.sin_port);
}

std::string make_ssh_key(const Path& file) {
  run({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", file});
  return read_trimmed(file.string() + ".pub").value();
}

}  // namespace

SshServers::SshServers(Path folder, const Strings& hosts) : folder_(std::move(folder)) {
  std::filesystem::create_directories(folder_);
  if (geteuid() == 0) std::filesystem::create_directories("/run/sshd");  // root's sshd will not start without it
  make_ssh_key(client_key());
  write_file(folder_ / "known_hosts", "virtual " + make_ssh_key(folder_ / "host_key") + "\n");
  std::string config;
  for (const std::string& host : hosts) {
    const std::string address = own_loopback_address(endpoints_.size());
    const int port = free_port_on(address);
    endpoints_[host] = fmt::format("{}:{}", address, port);
    config += fmt::format("Host {}\nHostName {}\nPort {}\nProxyCommand none\n", host, address, port);
    start(host);
  }
  write_file(client_config(),
             config + fmt::format(R"(Host *
ProxyCommand false
User {}
IdentityFile {}
IdentitiesOnly yes
IdentityAgent none
HostKeyAlias virtual
UserKnownHostsFile {}/known_hosts
StrictHostKeyChecking yes
UpdateHostKeys no
KexAlgorithms curve25519-sha256
ConnectTimeout 120
)",
                                  user_record(geteuid()).name, client_key().string(), folder_.string()));
}

void SshServers::start(const std::string& host, const std::string& extra_config) {
  stop(host);
  const std::string own = folder_ / host;
  write_file(own + ".config", fmt::format(R"(ListenAddress {0}
HostKey {1}/host_key
AuthorizedKeysFile {1}/client_key.pub
AuthenticationMethods publickey
PidFile {2}.pid
SetEnv NODE={3} HOME={1}
StrictModes no
PermitUserRC no
UsePAM no
{4}
)",
                                          endpoints_.at(host), folder_.string(), own, host, extra_config));
  running_.try_emplace(host, Strings{"/usr/sbin/sshd", "-D", "-f", own + ".config", "-E", own + ".log"});
  if (!eventually([&] { return path_exists(own + ".pid"); })) {
    throw std::runtime_error("sshd did not start: " + log(host));
  }
}

void SshServers::stop(const std::string& host) {
  running_.erase(host);
  std::filesystem::remove(folder_ / (host + ".pid"));
}

}  // namespace nictune::testing
