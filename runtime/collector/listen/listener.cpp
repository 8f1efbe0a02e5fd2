#include "collector/listen/listener.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <memory>

#include "base/place.h"
#include "collector/system/file_pattern.h"

namespace nexus::collector {
namespace {

constexpr int kSocketType = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;
constexpr int kBacklog = 128;

absl::Status last_error() {
  return errno == EADDRINUSE ? absl::AlreadyExistsError("it is in use")
                             : absl::UnavailableError(std::strerror(errno));
}

bool is_loopback(const std::string& numeric) {
  in_addr old{};
  in6_addr newer{};
  return (inet_pton(AF_INET, numeric.c_str(), &old) == 1 && ntohl(old.s_addr) >> 24 == IN_LOOPBACKNET) ||
         (inet_pton(AF_INET6, numeric.c_str(), &newer) == 1 && IN6_IS_ADDR_LOOPBACK(&newer));
}

// A collector that was killed leaves its socket's file behind.
bool is_abandoned(const sockaddr_un& address) {
  const base::Descriptor trial(::socket(AF_UNIX, kSocketType, 0));
  return connect(trial.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
         errno == ECONNREFUSED;
}

}  // namespace

Listener::Listener(const wire::Setup& setup)
    : is_unix_(setup.listen.kind == wire::ListenAddress::Kind::Unix),
      name_(is_unix_ ? expand_pattern(setup.listen.name, setup.pid) : setup.listen.name),
      port_(setup.listen.port) {
  if (setup.listen.kind == wire::ListenAddress::Kind::Loopback) name_ = "127.0.0.1";
}

absl::Status Listener::open() {
  absl::Status status = is_unix_ ? open_unix() : open_network();
  if (status.ok() && listen(socket_.get(), kBacklog) != 0) status = last_error();
  if (!status.ok()) close();
  return status;
}

absl::Status Listener::open_unix() {
  sockaddr_un address{AF_UNIX, {}};
  if (name_.size() >= sizeof address.sun_path)
    return absl::InvalidArgumentError("a socket's path may have 107 bytes at most");
  name_.copy(address.sun_path, name_.size());
  base::Place place;
  errno = base::find_place(name_, place);
  if (errno != 0) return last_error();
  if (struct stat there{}; lstat(name_.c_str(), &there) == 0) {
    if (!S_ISSOCK(there.st_mode)) return absl::InvalidArgumentError("a file that is no socket has that name");
    if (is_abandoned(address)) unlink(name_.c_str());
  }
  socket_ = base::Descriptor(::socket(AF_UNIX, kSocketType, 0));
  // The file takes its mode from the socket, and so is never open to others.
  if (!socket_ || fchmod(socket_.get(), 0600) != 0 ||
      bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    return last_error();
  }
  lstat(name_.c_str(), &file_);
  return absl::OkStatus();
}

absl::Status Listener::open_network() {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(name_.c_str(), std::to_string(port_).c_str(), &hints, &found); error != 0)
    return absl::UnavailableError(gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> list(found, &freeaddrinfo);
  // Of a name with both kinds of address, as localhost is, every client can reach this one.
  for (addrinfo* each = found; each != nullptr && found->ai_family != AF_INET; each = each->ai_next) {
    if (each->ai_family == AF_INET) found = each;
  }
  socket_ = base::Descriptor(::socket(found->ai_family, kSocketType, 0));
  const int yes = 1;
  if (!socket_ || setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(socket_.get(), found->ai_addr, found->ai_addrlen) != 0) {
    return last_error();
  }
  char host[NI_MAXHOST] = {};
  char port[NI_MAXSERV] = "0";
  getsockname(socket_.get(), found->ai_addr, &found->ai_addrlen);
  getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof host, port, sizeof port,
              NI_NUMERICHOST | NI_NUMERICSERV);
  is_loopback_ = is_loopback(host);
  port_ = static_cast<uint16_t>(std::stoi(port));
  return absl::OkStatus();
}

void Listener::close() {
  if (file_.st_ino != 0 && base::is_same_file(base::status_at(AT_FDCWD, name_), file_)) unlink(name_.c_str());
  file_ = {};
  socket_ = base::Descriptor();
}

std::string Listener::address() const {
  if (is_unix_) return "unix:" + name_;
  return absl::StrCat(absl::StrContains(name_, ':') ? "[" + name_ + "]" : name_, ":", port_);
}

bool Listener::is_foreign(std::string_view host) const {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string name(host);
  return is_loopback_ && !is_loopback(name) && !absl::EqualsIgnoreCase(name, "localhost") &&
         !absl::EqualsIgnoreCase(name, name_);
}

}  // namespace nexus::collector
