// How a child of fork finds the collector of its relatives, and joins it.
//
// The collector listens on an abstract Unix socket. The child sends one message with its descriptors, and waits for the
// socket to be closed. Whoever first changes Header::collector_pid from 0 has decided: the collector to serve the child,
// or the child to start a collector of its own.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cstdint>
#include <initializer_list>

namespace nexus::wire {

// A program and all that it forks. Both numbers are random, or 0 if the program shares no collector.
struct FamilyId {
  uint64_t name;    // anybody can see it
  uint64_t secret;  // only the family knows it

  bool operator==(const FamilyId&) const = default;
};

// Children that have become another user have a collector among themselves, unless the program listens.
inline socklen_t family_address(const FamilyId& family, uint32_t user, sockaddr_un& address) {
  address.sun_family = AF_UNIX;
  char* next = address.sun_path;
  *next++ = '\0';
  for (const char* prefix = "nexus"; *prefix != '\0'; ++prefix) *next++ = *prefix;
  for (uint64_t number : {family.name, uint64_t{user}}) {
    *next++ = '-';
    for (; number != 0; number /= 16) *next++ = "0123456789abcdef"[number % 16];
  }
  return static_cast<socklen_t>(next - reinterpret_cast<char*>(&address));
}

// The message is one byte with a bit for each of these that it carries. They come in this order.
enum JoinDescriptor : uint8_t {
  kJoinMemory,
  kJoinMaps,
  kJoinProgramMemory,
  kJoinStderr,
  kJoinTrace,
  kJoinDescriptors
};

// The collector's parent, where one stays. The collector queues a SIGCHLD for it whose value has a user in its upper
// half and a group in its lower, and the parent gives up all other rights.
constexpr const char* kParentName = "nexus-parent";

// In Header::collector_pid: the child has stopped waiting.
constexpr uint32_t kJoinWithdrawn = UINT32_MAX;

}  // namespace nexus::wire
