#include "collector/listen/connections.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/system.h"

namespace nexus::collector {
namespace {

constexpr size_t kMostClients = 64;
constexpr uint64_t kTimeForRequest = 10 * base::kSecond;

// A client that has only finished sending looks like one that has gone, until it is sent something. Every reply starts with "HTTP".
bool has_hung_up(Connections::Client& client) {
  pollfd end{client.socket, POLLRDHUP, 0};
  if (poll(&end, 1, 0) > 0 && !client.has_first_byte) {
    client.has_first_byte = send(client.socket, "H", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
    poll(&end, 1, 0);
  }
  return (end.revents & (POLLHUP | POLLERR)) != 0;
}

bool is_closed(const Connections::Client& client) {
  return Connections::inode_of(client.socket) != client.inode;
}

}  // namespace

ino_t Connections::inode_of(int socket) {
  struct stat status{};
  return fstat(socket, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

void Connections::add(int socket) {
  const ino_t inode = inode_of(socket);
  if (inode == 0 || find(inode) != nullptr) return;
  std::erase_if(clients_,
                [](const Client& client) { return client.request == nullptr && is_closed(client); });
  if (clients_.size() >= kMostClients) {
    const auto oldest = std::ranges::find(clients_, false, &Client::is_served);
    shutdown(oldest->socket, SHUT_RDWR);
    clients_.erase(oldest);
  }
  clients_.push_back({socket, inode, base::now_ns() + kTimeForRequest});
}

Connections::Client* Connections::find(ino_t inode) {
  const auto found = std::ranges::find(clients_, inode, &Client::inode);
  return found != clients_.end() ? &*found : nullptr;
}

std::vector<evhttp_request*> Connections::sweep() {
  std::vector<evhttp_request*> withdrawn;
  for (auto next = clients_.begin(); next != clients_.end();) {
    Client& client = *next;
    const bool is_waiting = client.request != nullptr;
    const bool is_open = !is_closed(client);
    if (is_open && base::now_ns() < client.deadline_ns && !(is_waiting && has_hung_up(client))) {
      ++next;
      continue;
    }
    if (is_open) shutdown(client.socket, SHUT_RDWR);
    if (const std::shared_ptr<Request> posted = client.posted.lock()) posted->is_withdrawn = true;
    if (is_waiting) withdrawn.push_back(client.request);
    next = clients_.erase(next);
  }
  return withdrawn;
}

size_t Connections::served() const { return std::ranges::count(clients_, true, &Client::is_served); }

}  // namespace nexus::collector
