// Names the program's sockets for the label `target`. It reads and writes none of them.
#pragma once

#include <sys/un.h>

#include <map>
#include <string>

#include "collector/process/proc_folder.h"
#include "collector/watcher/socket_tables.h"

namespace nexus::collector {

// A descriptor in a thread's table that was found to be a socket.
struct OpenSocket {
  uint32_t tid;
  int descriptor;
  uint64_t inode;
  std::string protocol;  // the kernel's name for it in lower case, such as "tcpv6" or "unix-stream"
};

class SocketNames {
 public:
  explicit SocketNames(const ProcFolder& proc) : proc_(proc) {}

  // "tcp 127.0.0.1:5432". It is the protocol alone where the kernel does not tell more.
  std::string name_of(const OpenSocket& socket);

 private:
  struct Table {
    SocketTable sockets;
    uint64_t next_read_ns = 0;
  };

  const ListedSocket* find(const OpenSocket& socket, const std::string& table_name);
  std::string peer_of_unix(const OpenSocket& socket);

  const ProcFolder& proc_;
  std::map<std::string, Table> tables_;               // by their names in /proc/PID/net
  absl::flat_hash_map<uint64_t, std::string> peers_;  // by the inode of a Unix socket
};

// The path in an address of `size` bytes. An abstract name has @ for each zero, as in /proc/net/unix.
std::string path_in(const sockaddr_un& address, size_t size);

}  // namespace nexus::collector
