#include "probe/launch/join.h"

#include <fcntl.h>
#include <poll.h>

#include "probe/core/demand.h"
#include "probe/core/process.h"
#include "probe/launch/spawn.h"
#include "probe/system/system.h"

namespace nexus::probe {
namespace {

constexpr uint64_t kLongestJoin = sys::kSecond;

// Anybody may take a free name, and must not get this process's memory for it.
bool connect_to_family(long socket) {
  const auto user = listens() ? program.setup.listen.user : static_cast<uint32_t>(sys::call(SYS_geteuid));
  sockaddr_un address{};
  const socklen_t address_size = wire::family_address(program.setup.family, user, address);
  ucred peer{};
  socklen_t peer_size = sizeof peer;
  return sys::call(SYS_connect, socket, &address, address_size) == 0 &&
         sys::call(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 &&
         peer.uid == user;
}

// A negative descriptor is left out.
bool send_descriptors(long socket, const long (&descriptors)[wire::kJoinDescriptors]) {
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int) * wire::kJoinDescriptors)] = {};
  auto* rights = reinterpret_cast<cmsghdr*>(control);
  auto* numbers = reinterpret_cast<int*>(CMSG_DATA(rights));
  uint8_t carried = 0;
  size_t count = 0;
  for (size_t place = 0; place < wire::kJoinDescriptors; ++place) {
    if (descriptors[place] < 0) continue;
    numbers[count++] = static_cast<int>(descriptors[place]);
    carried |= 1U << place;
  }
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof(int) * count);
  iovec data{&carried, 1};
  msghdr message{};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  message.msg_control = control;
  message.msg_controllen = CMSG_SPACE(sizeof(int) * count);
  return sys::call(SYS_sendmsg, socket, &message, MSG_NOSIGNAL) == 1;
}

// The files in /proc are opened here, since the collector may not open those of a process that is not dumpable.
bool introduce(long socket, int memory, int trace) {
  const long maps = sys::call(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  const long program_memory = maps >= 0 ? open_own_memory() : -1;
  const bool is_sent = maps >= 0 && program_memory != -EMFILE &&
                       send_descriptors(socket, {memory, maps, program_memory,
                                                 program.setup.withholds_stderr == 0 ? 2 : -1, trace});
  for (const long file : {maps, program_memory}) {
    if (file >= 0) sys::call(SYS_close, file);
  }
  return is_sent;
}

}  // namespace

bool join_family(wire::Header& header, int memory, int trace) {
  if (program.setup.forked == 0 || program.setup.family.name == 0) return false;
  // If the collector were its child, a wait for all children would never end.
  if (adopts_orphans()) return false;
  const long socket = sys::call(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (socket < 0) return false;
  if (connect_to_family(socket) && introduce(socket, memory, trace)) {
    pollfd closed{static_cast<int>(socket), POLLIN, 0};
    timespec patience = sys::to_timespec(kLongestJoin);
    while (sys::call(SYS_ppoll, &closed, 1, &patience, 0, 0) == -EINTR) {
    }
  }
  sys::call(SYS_close, socket);
  uint32_t undecided = 0;
  return !header.collector_pid.compare_exchange_strong(undecided, wire::kJoinWithdrawn);
}

}  // namespace nexus::probe
