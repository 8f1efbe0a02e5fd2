// The socket that the server listens on.
#pragma once

#include <absl/status/status.h>
#include <sys/stat.h>

#include <string>
#include <string_view>

#include "base/system.h"
#include "wire/header.h"

namespace nexus::collector {

class Listener {
 public:
  explicit Listener(const wire::Setup& setup);

  // The error is AlreadyExists if another socket has the address, and then a later try may succeed.
  absl::Status open();
  // Gives up the address. A Unix socket's file is removed.
  void close();

  [[nodiscard]] int socket() const { return socket_.get(); }
  [[nodiscard]] bool is_on_loopback() const { return is_loopback_; }
  // As a user would write it, with the port that the kernel has chosen.
  [[nodiscard]] std::string address() const;
  // A web page can reach loopback under a name of its own site, and then read the answers. `host` has no port.
  [[nodiscard]] bool is_foreign(std::string_view host) const;

 private:
  absl::Status open_unix();
  absl::Status open_network();

  bool is_unix_;
  std::string name_;
  uint16_t port_;
  base::Descriptor socket_;
  bool is_loopback_ = false;
  struct stat file_{};
};

}  // namespace nexus::collector
