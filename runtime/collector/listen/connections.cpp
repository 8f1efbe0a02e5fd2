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

bool has_hung_up(int socket) {
  pollfd end{socket, POLLRDHUP, 0};
  return poll(&end, 1, 0) > 0;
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
    const auto oldest = std::ranges::find(clients_, false, &Client::has_window);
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
  std::erase_if(clients_, [&](const Client& client) {
    const bool is_waiting = client.request != nullptr;
    if (!is_closed(client)) {
      if (base::now_ns() < client.deadline_ns && !(is_waiting && has_hung_up(client.socket))) return false;
      shutdown(client.socket, SHUT_RDWR);
    }
    if (const std::shared_ptr<Order> order = client.order.lock()) order->is_withdrawn = true;
    if (is_waiting) withdrawn.push_back(client.request);
    return true;
  });
  return withdrawn;
}

size_t Connections::windows() const { return std::ranges::count(clients_, true, &Client::has_window); }

}  // namespace nexus::collector
