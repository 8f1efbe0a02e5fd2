// Holds clients to their limits. libevent bounds neither their number nor a request's whole time, and does not tell
// when one hangs up while it waits. It owns the sockets, so a client is sent away by shutting its socket down.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "collector/listen/request_queue.h"

struct evhttp_request;

namespace nexus::collector {

class Connections {
 public:
  struct Client {
    int socket;
    ino_t inode;  // tells it from a later socket with the same number
    uint64_t deadline_ns;
    // From a request for a profile or a trace until the client has taken the reply.
    bool is_served = false;
    bool has_first_byte = false;  // of its reply, which was sent ahead
    // These two are set while it waits.
    evhttp_request* request = nullptr;
    std::weak_ptr<Request> posted{};
  };

  // Beyond the limit, the oldest client that is not being served has to go.
  void add(int socket);
  // Null if it has been sent away.
  Client* find(ino_t inode);
  static ino_t inode_of(int socket);

  // Forgets the clients that have gone, and sends away those that are late. Returns the requests that it has
  // withdrawn. They must still be answered, since only that frees them.
  std::vector<evhttp_request*> sweep();
  [[nodiscard]] size_t served() const;
  [[nodiscard]] bool is_empty() const { return clients_.empty(); }

 private:
  std::vector<Client> clients_;  // the oldest first
};

}  // namespace nexus::collector
