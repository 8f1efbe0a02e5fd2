// Names sockets from the text of the tables in /proc/PID/net.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace nexus::collector {

struct ListedSocket {
  // What follows the protocol in the label `target`. It is empty if the table does not tell.
  std::string address;
  bool may_change = false;  // the socket may yet connect to another address
};
using SocketTable = absl::flat_hash_map<uint64_t, ListedSocket>;  // by inode

// A connection that the process has made goes by its peer. One that it has accepted goes by its own end, since the
// peer's port is a new one each time. The text may be that of IPv4 or of IPv6.
SocketTable parse_tcp_table(std::string_view text);
// A socket that is not connected and has a port from `first_ephemeral_port` on gets no address, for the same reason.
SocketTable parse_udp_table(std::string_view text, uint32_t first_ephemeral_port);
// This table has no peers, so a client gets no address.
SocketTable parse_unix_table(std::string_view text);

}  // namespace nexus::collector
