// Intercepts the ethtool ioctl and netlink. The virtual devices answer or refuse; nothing is sent to the real kernel.
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <rdma/rdma_netlink.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cstdarg>
#include <deque>

#include "tests/rig/devices/ethtool.h"
#include "tests/rig/devices/netlink.h"

namespace rig::devices {
namespace {

std::deque<std::string>& replies() {
  static std::deque<std::string> waiting;
  return waiting;
}

Answer answer_netlink(unsigned type, const std::string& request) {
  if (type == RTM_GETDCB || type == RTM_SETDCB) return answer_dcb(request);
  if (RDMA_NL_GET_CLIENT(type) == RDMA_NL_NLDEV) return answer_rdma(RDMA_NL_GET_OP(type), request);
  return {.error = EOPNOTSUPP};
}

void serve_netlink(const std::string& message) {
  const auto request = from_bytes<nlmsghdr>(message);
  const auto reply = [&](uint16_t type, const std::string& body) {
    const nlmsghdr header{static_cast<uint32_t>(sizeof(nlmsghdr) + body.size()), type, 0, request.nlmsg_seq, 0};
    replies().push_back(bytes_of(header) + body);
  };
  const Answer answer = answer_netlink(request.nlmsg_type, message.substr(sizeof request));
  for (const std::string& body : answer.messages) reply(request.nlmsg_type, body);
  if (!answer.error && (request.nlmsg_flags & NLM_F_DUMP) == NLM_F_DUMP) {
    reply(NLMSG_DONE, bytes_of(0));
  } else if (answer.error || request.nlmsg_flags & NLM_F_ACK) {
    reply(NLMSG_ERROR, bytes_of(nlmsgerr{-answer.error, request}));
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int ioctl(int file, unsigned long code, ...) noexcept {
  va_list arguments;
  va_start(arguments, code);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  if (code != SIOCETHTOOL) return REAL(ioctl)(file, code, argument);
  const auto& request = *static_cast<ifreq*>(argument);
  return answer_ethtool(request.ifr_name, request.ifr_data);
}

int socket(int domain, int type, int protocol) noexcept {
  if (domain != AF_NETLINK) return REAL(socket)(domain, type, protocol);
  if (protocol == NETLINK_GENERIC) return fail(EPROTONOSUPPORT);  // ethtool then falls back to the ioctl
  return REAL(socket)(domain, type, NETLINK_ROUTE);               // only a handle: the host may lack NETLINK_RDMA
}

ssize_t sendto(int, const void* buffer, size_t size, int, const sockaddr* to, socklen_t) {
  if (!to || to->sa_family != AF_NETLINK || size < sizeof(nlmsghdr)) return fail(EOPNOTSUPP);
  serve_netlink({static_cast<const char*>(buffer), size});
  return static_cast<ssize_t>(size);
}

ssize_t send(int, const void*, size_t, int) { return fail(EOPNOTSUPP); }
ssize_t sendmsg(int, const msghdr*, int) { return fail(EOPNOTSUPP); }

ssize_t recvmsg(int, msghdr* message, int) {
  if (replies().empty()) return fail(ENOMSG);
  const size_t size = replies().front().copy(static_cast<char*>(message->msg_iov->iov_base), message->msg_iov->iov_len);
  replies().pop_front();
  return static_cast<ssize_t>(size);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace rig::devices
