// Asks the kernel where a Unix socket is connected to, which /proc does not tell. A copy of the descriptor would tell too,
// but it could keep the socket open after the program has closed it.
#pragma once

#include <sys/un.h>

#include <cstdint>
#include <optional>
#include <string>

namespace nexus::collector {

struct UnixPeer {
  std::string path;  // empty if the peer has none, as in a socketpair
  bool may_change;   // a datagram socket can be connected again
};

// It is absent if the socket has no peer or lies in another network namespace, or if the kernel lacks sock_diag.
std::optional<UnixPeer> find_unix_peer(uint64_t inode);

// The path in an address of `size` bytes. An abstract name has @ for each zero, as in /proc/net/unix.
std::string path_in(const sockaddr_un& address, size_t size);

}  // namespace nexus::collector
