#include "collector/watcher/socket_tables.h"

#include <absl/container/flat_hash_set.h>
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <charconv>
#include <vector>

namespace nexus::collector {
namespace {

// Both take their result off the front of `text`. A line without its end is left out.
std::string_view take_table_line(std::string_view& text) {
  const size_t end = text.find('\n');
  const std::string_view line = text.substr(0, end != std::string_view::npos ? end : 0);
  text.remove_prefix(end != std::string_view::npos ? end + 1 : text.size());
  return line;
}
std::string_view take_table_field(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const std::string_view field = text.substr(0, text.find(' '));
  text.remove_prefix(field.size());
  return field;
}

template <size_t Count>
std::array<std::string_view, Count> take_table_fields(std::string_view& text) {
  std::array<std::string_view, Count> fields;
  for (std::string_view& field : fields) field = take_table_field(text);
  return fields;
}

// 0 if the text starts with no number.
uint64_t table_number(std::string_view text, int base) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

// One end of a connection, which the table spells as "0100007F:1538".
struct Endpoint {
  std::string_view host;
  uint64_t port;

  explicit Endpoint(std::string_view text)
      : host(text.substr(0, text.find(':'))),
        port(table_number(text.substr(std::min(host.size() + 1, text.size())), 16)) {}
  [[nodiscard]] bool is_any_host() const { return host.find_first_not_of('0') == std::string_view::npos; }

  // "127.0.0.1:5432" or "[::1]:5432". An IPv6 socket may have an IPv4 address.
  [[nodiscard]] std::string text() const {
    in6_addr address{};
    for (size_t word = 0; word < std::min<size_t>(host.size() / 8, 4); ++word)
      address.s6_addr32[word] = static_cast<uint32_t>(table_number(host.substr(8 * word, 8), 16));
    const bool is_mapped = IN6_IS_ADDR_V4MAPPED(&address);
    const bool is_ipv4 = host.size() == 8 || is_mapped;
    std::array<char, INET6_ADDRSTRLEN> name{};
    inet_ntop(is_ipv4 ? AF_INET : AF_INET6, &address.s6_addr32[is_mapped ? 3 : 0], name.data(), name.size());
    return (is_ipv4 ? name.data() : std::string("[") + name.data() + "]") + ":" + std::to_string(port);
  }
};

struct InetRow {
  Endpoint local;
  Endpoint remote;
  uint64_t state;
  uint64_t inode;
};

// The heading has no inode, and neither has a connection that is closed or not yet accepted.
std::vector<InetRow> inet_rows(std::string_view text) {
  std::vector<InetRow> rows;
  while (!text.empty()) {
    std::string_view line = take_table_line(text);
    const auto fields = take_table_fields<10>(line);
    if (const uint64_t inode = table_number(fields[9], 10); inode != 0)
      rows.push_back({Endpoint(fields[1]), Endpoint(fields[2]), table_number(fields[3], 16), inode});
  }
  return rows;
}

struct UnixRow {
  bool listens;
  bool has_datagrams;
  uint64_t inode;
  std::string path;
};

// The kernel writes a path as it is, so one with a newline goes on in the next line.
std::vector<UnixRow> unix_rows(std::string_view text) {
  constexpr uint64_t kAcceptsConnections = 0x10000;
  std::vector<UnixRow> rows;
  while (!text.empty()) {
    const std::string_view line = take_table_line(text);
    std::string_view rest = line;
    const auto fields = take_table_fields<7>(rest);
    if (const uint64_t inode = table_number(fields[6], 10); fields[0].ends_with(':') && inode != 0) {
      rows.push_back({(table_number(fields[3], 16) & kAcceptsConnections) != 0,
                      table_number(fields[4], 16) == SOCK_DGRAM, inode,
                      std::string(rest.substr(rest.empty() ? 0 : 1))});
    } else if (!rows.empty() && !rows.back().path.empty()) {
      rows.back().path.append("\n").append(line);
    }
  }
  return rows;
}

}  // namespace

SocketTable parse_tcp_table(std::string_view text) {
  const std::vector<InetRow> rows = inet_rows(text);
  absl::flat_hash_set<std::pair<std::string_view, uint64_t>> listeners;
  for (const InetRow& row : rows) {
    if (row.state == TCP_LISTEN)
      listeners.emplace(row.local.is_any_host() ? std::string_view() : row.local.host, row.local.port);
  }
  SocketTable table;
  for (const InetRow& row : rows) {
    const bool is_at_listener =
        listeners.contains({row.local.host, row.local.port}) || listeners.contains({{}, row.local.port});
    if (is_at_listener) {
      table[row.inode] = {row.local.text() + (row.state == TCP_LISTEN ? " (listening)" : " (accepted)")};
    } else {
      table[row.inode] = {row.remote.port != 0 ? row.remote.text() : "", row.state == TCP_SYN_SENT};
    }
  }
  return table;
}

SocketTable parse_udp_table(std::string_view text, uint32_t first_ephemeral_port) {
  SocketTable table;
  for (const InetRow& row : inet_rows(text)) {
    if (row.remote.port != 0) {
      table[row.inode] = {row.remote.text(), true};
    } else {
      table[row.inode] = {row.local.port < first_ephemeral_port ? row.local.text() + " (bound)" : ""};
    }
  }
  return table;
}

SocketTable parse_unix_table(std::string_view text) {
  const std::vector<UnixRow> rows = unix_rows(text);
  absl::flat_hash_set<std::string> listeners;
  for (const UnixRow& row : rows) {
    if (row.listens) listeners.insert(row.path);
  }
  SocketTable table;
  for (const UnixRow& row : rows) {
    const bool is_named = !row.path.empty() && (row.has_datagrams || listeners.contains(row.path));
    const char* role = row.listens ? " (listening)" : row.has_datagrams ? " (bound)" : " (accepted)";
    table[row.inode] = {is_named ? row.path + role : ""};
  }
  return table;
}

}  // namespace nexus::collector
