// A server that execs itself gets a new collector, while the old one may still serve its children. The new one then asks
// for the address, with a datagram that names its process.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/system.h"

namespace nexus::collector {

class Handover {
 public:
  static void ask_for(const std::string& address, uint32_t proc_pid);

  // Returns the socket on which requests come.
  int open(const std::string& address);
  void close() { socket_ = {}; }
  // The process is the family's oldest now, and so stands for the server. Any thread may call this.
  void add_heir(uint32_t proc_pid);
  // Reads one request. Returns the user who has sent it, if it names an heir.
  std::optional<uid_t> take_request();

 private:
  base::Descriptor socket_;
  std::mutex mutex_;
  std::map<uint32_t, uint64_t> heirs_;  // with their times of start
};

}  // namespace nexus::collector
