#include "collector/listen/handover.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>

#include "collector/system/proc_files.h"

namespace nexus::collector {
namespace {

constexpr int kDatagrams = SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK;

struct HandoverRequest {
  uint64_t proc_pid, start_ticks;
};

// An abstract name. The end of a long path tells more than its start.
sockaddr_un handover_address(const std::string& served) {
  sockaddr_un address{AF_UNIX, {}};
  const std::string name = served + " nexus";
  constexpr size_t kRoom = sizeof address.sun_path - 1;
  name.copy(&address.sun_path[1], kRoom, name.size() - std::min(name.size(), kRoom));
  return address;
}

}  // namespace

void Handover::ask_for(const std::string& address, uint32_t proc_pid) {
  const sockaddr_un holder = handover_address(address);
  const HandoverRequest request{proc_pid, read_stat_number(proc_pid, StatField::StartTime)};
  const base::Descriptor own(socket(AF_UNIX, kDatagrams, 0));
  sendto(own.get(), &request, sizeof request, 0, reinterpret_cast<const sockaddr*>(&holder), sizeof holder);
}

int Handover::open(const std::string& address) {
  const sockaddr_un own = handover_address(address);
  const int yes = 1;
  socket_ = base::Descriptor(socket(AF_UNIX, kDatagrams, 0));
  if (setsockopt(socket_.get(), SOL_SOCKET, SO_PASSCRED, &yes, sizeof yes) != 0 ||
      bind(socket_.get(), reinterpret_cast<const sockaddr*>(&own), sizeof own) != 0) {
    close();
  }
  return socket_.get();
}

void Handover::add_heir(uint32_t proc_pid) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(heirs_, [](const auto& heir) {
    return read_stat_number(heir.first, StatField::StartTime) != heir.second;
  });
  heirs_[proc_pid] = read_stat_number(proc_pid, StatField::StartTime);
}

std::optional<uid_t> Handover::take_request() {
  HandoverRequest request{};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(ucred))] = {};
  iovec data{&request, sizeof request};
  msghdr message{};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  message.msg_control = control;
  message.msg_controllen = sizeof control;
  const cmsghdr* sender =
      recvmsg(socket_.get(), &message, 0) == sizeof request ? CMSG_FIRSTHDR(&message) : nullptr;
  if (sender == nullptr || sender->cmsg_type != SCM_CREDENTIALS) return std::nullopt;
  ucred credentials{};
  std::memcpy(&credentials, CMSG_DATA(sender), sizeof credentials);
  const std::scoped_lock lock(mutex_);
  const auto heir = heirs_.find(static_cast<uint32_t>(request.proc_pid));
  return heir != heirs_.end() && heir->second == request.start_ticks ? std::optional(credentials.uid)
                                                                     : std::nullopt;
}

}  // namespace nexus::collector
