#include "collector/watcher/socket_names.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "collector/accounting/arithmetic.h"
#include "collector/system/budget.h"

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

// No table has the peer of a Unix socket, so a copy of the descriptor is asked, and closed at once.
// It is absent where the kernel refuses that.
std::optional<std::string> ask_for_peer(uint32_t pid, const OpenSocket& socket, bool& may_change) {
  const base::Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  const base::Descriptor copy(
      static_cast<int>(syscall(SYS_pidfd_getfd, process.get(), socket.descriptor, 0)));
  struct stat status{};
  sockaddr_un address{};
  socklen_t size = sizeof address;
  int type = 0;
  socklen_t type_size = sizeof type;
  if (fstat(copy.get(), &status) != 0 || status.st_ino != socket.inode ||
      getpeername(copy.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0 ||
      getsockopt(copy.get(), SOL_SOCKET, SO_TYPE, &type, &type_size) != 0)
    return std::nullopt;
  std::string path = path_in(address, size);
  may_change = type == SOCK_DGRAM && !path.empty();
  return path;
}

}  // namespace

std::string path_in(const sockaddr_un& address, size_t size) {
  const size_t length = above(std::min(size, sizeof address), offsetof(sockaddr_un, sun_path));
  std::string path(static_cast<const char*>(address.sun_path), length);
  if (!path.starts_with('\0')) return path.substr(0, path.find('\0'));
  std::ranges::replace(path, '\0', '@');
  return path;
}

// Null if the table lacks the socket, or may not be read again yet.
const ListedSocket* SocketNames::find(const OpenSocket& socket, const std::string& table_name) {
  Table& table = tables_[table_name];
  const auto known = table.sockets.find(socket.inode);
  if (known != table.sockets.end() && !known->second.may_change) return &known->second;
  const uint64_t now_ns = base::now_ns();
  if (now_ns < table.next_read_ns) return nullptr;
  table.next_read_ns = std::max(table.next_read_ns, above(now_ns, base::kSecond));
  table.next_read_ns += pause_after(kTableShare, [&] {
    table.sockets = parse_socket_table(
        table_name, read_socket_table(proc_.open_task_file(socket.tid, "net/" + table_name)));
  });
  // A socket of another namespace must not have the table read at each of its waits.
  return &table.sockets[socket.inode];
}

std::string SocketNames::peer_of_unix(const OpenSocket& socket) {
  if (const auto known = peers_.find(socket.inode); known != peers_.end()) return known->second;
  bool may_change = false;
  const std::optional<std::string> peer = ask_for_peer(proc_.pid(), socket, may_change);
  if (peers_.size() == kMostPeers) peers_.clear();
  if (peer && !may_change) peers_[socket.inode] = *peer;
  return peer.value_or("");
}

std::string SocketNames::name_of(const OpenSocket& socket) {
  std::string protocol = socket.protocol;
  const bool is_ipv6 = protocol.ends_with("v6");
  protocol.resize(std::min(protocol.find('-'), protocol.size() - (is_ipv6 ? 2 : 0)));
  if (protocol != "tcp" && protocol != "udp" && protocol != "unix") return protocol;
  const ListedSocket* listed = find(socket, protocol + (is_ipv6 ? "6" : ""));
  std::string address = listed != nullptr ? listed->address : "";
  if (protocol == "unix" && listed != nullptr && address.empty()) address = peer_of_unix(socket);
  return address.empty() ? protocol : protocol + " " + address;
}

}  // namespace nexus::collector
