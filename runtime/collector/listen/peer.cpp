#include "collector/listen/peer.h"

#include <absl/strings/str_format.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cstring>
#include <fstream>
#include <sstream>
#include <string>

#include "base/system.h"

// A socket that has been closed lingers without an inode, and is then listed as root's.
namespace nexus::collector {
namespace {

// Returns the family.
uint8_t read_end(int socket, decltype(getsockname) read, uint16_t& port, uint32_t (&host)[4]) {
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  read(socket, reinterpret_cast<sockaddr*>(&address), &size);
  port = address.sin6_port;
  if (address.sin6_family == AF_INET) {
    std::memcpy(host, reinterpret_cast<char*>(&address) + offsetof(sockaddr_in, sin_addr), sizeof(in_addr));
  } else {
    std::memcpy(host, &address.sin6_addr, sizeof address.sin6_addr);
  }
  return static_cast<uint8_t>(address.sin6_family);
}

std::optional<inet_diag_msg> ask_kernel(const inet_diag_req_v2& wanted) {
  const struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0}, wanted};
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  const base::Descriptor kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  const bool has_answer = send(kernel.get(), &request, sizeof request, 0) > 0 &&
                          recv(kernel.get(), &reply, sizeof reply, MSG_DONTWAIT) == sizeof reply &&
                          reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  return has_answer ? std::optional(reply.body) : std::nullopt;
}

// As /proc/net writes it. An IPv6 socket may have an IPv4 address.
std::string end_as_listed(const uint32_t (&host)[4], uint16_t port, bool is_old, bool in_old_list) {
  const std::string address = !is_old
                                  ? absl::StrFormat("%08X%08X%08X%08X", host[0], host[1], host[2], host[3])
                              : in_old_list ? absl::StrFormat("%08X", host[0])
                                            : absl::StrFormat("%016X%08X%08X", 0, htonl(0xffff), host[0]);
  return absl::StrFormat("%s:%04X", address, ntohs(port));
}

std::optional<uid_t> search_list(const inet_diag_req_v2& wanted, bool in_old_list) {
  const bool is_old = wanted.sdiag_family == AF_INET;
  const std::string ends =
      ": " + end_as_listed(wanted.id.idiag_src, wanted.id.idiag_sport, is_old, in_old_list) + " " +
      end_as_listed(wanted.id.idiag_dst, wanted.id.idiag_dport, is_old, in_old_list) + " ";
  std::ifstream list(in_old_list ? "/proc/self/net/tcp" : "/proc/self/net/tcp6");
  for (std::string line; std::getline(list, line);) {
    const size_t at = line.find(ends);
    if (at == std::string::npos) continue;
    std::istringstream fields(line.substr(at + ends.size()));
    std::string other;
    uid_t user = 0;
    ino_t inode = 0;
    if (fields >> other >> other >> other >> other >> user >> other >> inode && inode != 0) return user;
  }
  return std::nullopt;
}

}  // namespace

std::optional<uid_t> user_at_other_end(int socket) {
  inet_diag_req_v2 wanted{};
  wanted.sdiag_family = read_end(socket, getpeername, wanted.id.idiag_sport, wanted.id.idiag_src);
  read_end(socket, getsockname, wanted.id.idiag_dport, wanted.id.idiag_dst);
  wanted.sdiag_protocol = IPPROTO_TCP;
  wanted.id.idiag_cookie[0] = wanted.id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  if (const std::optional<inet_diag_msg> found = ask_kernel(wanted)) {
    const bool is_open = found->idiag_inode != 0 && found->idiag_state != TCP_LISTEN;
    return is_open ? std::optional(found->idiag_uid) : std::nullopt;
  }
  // gVisor and hardened services have no sock_diag. The lists take longer, as they hold every socket.
  const std::optional<uid_t> user = search_list(wanted, true);
  return user ? user : search_list(wanted, false);
}

}  // namespace nexus::collector
