// Names the program's sockets for the label `target`. It reads and writes none of them.
#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <optional>
#include <string>

#include "collector/process/proc_folder.h"
#include "collector/watcher/socket_tables.h"

namespace nexus::collector {

// A socket that a thread waits on.
struct OpenSocket {
  uint32_t tid;
  uint64_t inode;
  std::string protocol;  // the kernel's name for it in lower case, such as "tcpv6" or "unix-stream"
};

struct Target {
  std::string name;
  bool is_partial = false;  // a socket's address is missing only because its table may not be read yet
};

class SocketNames {
 public:
  explicit SocketNames(const ProcFolder& proc) : proc_(proc) {}

  // "tcp 127.0.0.1:5432". It is the protocol alone where the kernel does not tell more.
  // A long wait may use the half of the budget for reading tables that others must leave.
  Target name_of(const OpenSocket& socket, bool is_long_wait);

 private:
  struct Table {
    SocketTable sockets;
    uint64_t next_read_ns = 0;

    // Calls `read` if the table's budget allows it, and returns whether it did.
    bool spend(bool is_long_wait, absl::FunctionRef<void()> read);
  };

  const ListedSocket* find(const OpenSocket& socket, const std::string& table_name, bool is_long_wait);
  std::optional<std::string> peer_of_unix(const OpenSocket& socket, bool is_long_wait);

  const ProcFolder& proc_;
  std::map<std::string, Table> tables_;               // by their names in /proc/PID/net
  absl::flat_hash_map<uint64_t, std::string> peers_;  // by the inode of a Unix socket
};

}  // namespace nexus::collector
