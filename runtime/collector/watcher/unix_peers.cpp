#include "collector/watcher/unix_peers.h"

#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/system.h"
#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

struct UnixSocket {
  int type = 0;
  std::string path{};
  uint32_t peer = 0;                // an inode; 0 until the connection has been accepted
  std::vector<uint32_t> pending{};  // of a listener: the clients that it has not accepted yet
};

std::string path_of_name(std::string path) {
  if (!path.starts_with('\0')) return path.substr(0, path.find('\0'));
  std::ranges::replace(path, '\0', '@');
  return path;
}

// What the bytes lack of the value is zero.
template <class Value>
Value front_of(std::string_view bytes) {
  Value value{};
  std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
  return value;
}

// Takes a netlink message or attribute of `size` bytes off the front of `bytes`, and returns what follows its header.
std::string_view take_payload(std::string_view& bytes, size_t header_size, size_t size) {
  size = std::max(size, header_size);
  const std::string_view payload = bytes.substr(std::min(header_size, bytes.size()), size - header_size);
  bytes.remove_prefix(std::min((size + 3) / 4 * 4, bytes.size()));
  return payload;
}

UnixSocket parse_unix_socket(std::string_view bytes) {
  UnixSocket socket{front_of<unix_diag_msg>(bytes).udiag_type};
  take_payload(bytes, 0, sizeof(unix_diag_msg));
  while (!bytes.empty()) {
    const auto attribute = front_of<nlattr>(bytes);
    std::string_view payload = take_payload(bytes, sizeof attribute, attribute.nla_len);
    if (attribute.nla_type == UNIX_DIAG_NAME) socket.path = path_of_name(std::string(payload));
    if (attribute.nla_type == UNIX_DIAG_PEER) socket.peer = front_of<uint32_t>(payload);
    while (attribute.nla_type == UNIX_DIAG_ICONS && !payload.empty())
      socket.pending.push_back(front_of<uint32_t>(take_payload(payload, 0, sizeof(uint32_t))));
  }
  return socket;
}

// The socket with this inode, or without one all that listen. See sock_diag(7).
std::vector<UnixSocket> ask_for_unix_sockets(std::optional<uint32_t> inode) {
  struct Request {
    nlmsghdr header;
    unix_diag_req query;
  };
  const auto flags = static_cast<uint16_t>(NLM_F_REQUEST | (inode ? 0 : NLM_F_DUMP));
  const uint32_t shown = UDIAG_SHOW_NAME | (inode ? UDIAG_SHOW_PEER : UDIAG_SHOW_ICONS);
  const Request request{
      {sizeof request, SOCK_DIAG_BY_FAMILY, flags, 0, 0},
      {AF_UNIX, 0, 0, 1U << TCP_LISTEN, inode.value_or(0), shown, {UINT32_MAX, UINT32_MAX}}};
  const base::Descriptor link(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG));
  std::vector<UnixSocket> sockets;
  if (send(link.get(), &request, sizeof request, 0) < 0) return sockets;
  // The kernel writes each part of the answer before the call that precedes it returns.
  std::vector<char> buffer(32768);
  for (ssize_t size = 0; (size = recv(link.get(), buffer.data(), buffer.size(), 0)) > 0;) {
    for (std::string_view bytes(buffer.data(), static_cast<size_t>(size)); !bytes.empty();) {
      const auto header = front_of<nlmsghdr>(bytes);
      if (header.nlmsg_type != SOCK_DIAG_BY_FAMILY) return sockets;
      sockets.push_back(parse_unix_socket(take_payload(bytes, sizeof header, header.nlmsg_len)));
    }
  }
  return sockets;
}

std::optional<UnixPeer> find_accepted_peer(uint32_t inode) {
  const std::vector<UnixSocket> own = ask_for_unix_sockets(inode);
  if (own.empty() || own[0].peer == 0) return std::nullopt;
  const std::vector<UnixSocket> peer = ask_for_unix_sockets(own[0].peer);
  if (peer.empty()) return std::nullopt;
  return UnixPeer{peer[0].path, own[0].type == SOCK_DGRAM && !peer[0].path.empty()};
}

}  // namespace

std::optional<UnixPeer> find_unix_peer(uint64_t inode) {
  const auto number = static_cast<uint32_t>(inode);
  if (std::optional<UnixPeer> peer = find_accepted_peer(number)) return peer;
  for (const UnixSocket& listener : ask_for_unix_sockets(std::nullopt)) {
    if (std::ranges::count(listener.pending, number) != 0) return UnixPeer{listener.path, false};
  }
  // The connection may have been accepted meanwhile.
  return find_accepted_peer(number);
}

std::string path_in(const sockaddr_un& address, size_t size) {
  const size_t length = above(std::min(size, sizeof address), offsetof(sockaddr_un, sun_path));
  return path_of_name({static_cast<const char*>(address.sun_path), length});
}

}  // namespace nexus::collector
