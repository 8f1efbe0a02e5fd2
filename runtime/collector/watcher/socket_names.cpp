#include "collector/watcher/socket_names.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "collector/accounting/arithmetic.h"
#include "collector/system/budget.h"
#include "collector/watcher/unix_peers.h"

namespace nexus::collector {
namespace {

// A table holds every socket of the network namespace. Reading it may take one part in this many of a core, measured
// over a second, and stops at about 28,000 sockets.
constexpr uint64_t kTableShare = 10;
constexpr size_t kLargestTable = size_t{4} << 20;
constexpr size_t kMostPeers = 4096;

std::string read_socket_table(const base::Descriptor& file) {
  std::string text;
  std::array<char, 4096> page{};
  for (ssize_t size = 0;
       text.size() < kLargestTable && (size = read(file.get(), page.data(), page.size())) > 0;)
    text.append(page.data(), static_cast<size_t>(size));
  return text;
}

SocketTable parse_socket_table(const std::string& name, std::string_view text) {
  if (name == "unix") return parse_unix_table(text);
  if (name.starts_with("tcp")) return parse_tcp_table(text);
  static const auto kFirstEphemeralPort = static_cast<uint32_t>(std::strtoul(
      base::read_whole("/proc/sys/net/ipv4/ip_local_port_range").value_or("32768").c_str(), nullptr, 10));
  return parse_udp_table(text, kFirstEphemeralPort);
}

}  // namespace

bool SocketNames::Table::spend(bool is_long_wait, absl::FunctionRef<void()> read) {
  const uint64_t now_ns = base::now_ns();
  if (now_ns < next_read_ns + (is_long_wait ? 0 : base::kSecond / 2)) return false;
  next_read_ns = std::max(next_read_ns, above(now_ns, base::kSecond)) + pause_after(kTableShare, read);
  return true;
}

// Null if the table would have to be read again, and may not be yet.
const ListedSocket* SocketNames::find(const OpenSocket& socket, const std::string& table_name,
                                      bool is_long_wait) {
  Table& table = tables_[table_name];
  const auto known = table.sockets.find(socket.inode);
  if (known != table.sockets.end() && !known->second.may_change) return &known->second;
  const bool is_read = table.spend(is_long_wait, [&] {
    table.sockets = parse_socket_table(
        table_name, read_socket_table(proc_.open_task_file(socket.tid, "net/" + table_name)));
  });
  // A socket of another namespace must not have the table read at each of its waits.
  return is_read ? &table.sockets[socket.inode] : nullptr;
}

// Asking for a peer takes the kernel through all Unix sockets, so it counts as a reading of their table.
std::optional<std::string> SocketNames::peer_of_unix(const OpenSocket& socket, bool is_long_wait) {
  if (const auto known = peers_.find(socket.inode); known != peers_.end()) return known->second;
  std::optional<UnixPeer> peer;
  if (!tables_["unix"].spend(is_long_wait, [&] { peer = find_unix_peer(socket.inode); })) return std::nullopt;
  if (peers_.size() == kMostPeers) peers_.clear();
  if (peer && !peer->may_change) peers_[socket.inode] = peer->path;
  return peer ? peer->path : "";
}

Target SocketNames::name_of(const OpenSocket& socket, bool is_long_wait) {
  std::string protocol = socket.protocol;
  const bool is_ipv6 = protocol.ends_with("v6");
  protocol.resize(std::min(protocol.find('-'), protocol.size() - (is_ipv6 ? 2 : 0)));
  if (protocol != "tcp" && protocol != "udp" && protocol != "unix") return {protocol};
  const ListedSocket* listed = find(socket, protocol + (is_ipv6 ? "6" : ""), is_long_wait);
  if (listed == nullptr) return {protocol, true};
  const std::optional<std::string> address =
      protocol == "unix" && listed->address.empty() ? peer_of_unix(socket, is_long_wait) : listed->address;
  if (!address) return {protocol, true};
  return {address->empty() ? protocol : protocol + " " + *address};
}

}  // namespace nexus::collector
