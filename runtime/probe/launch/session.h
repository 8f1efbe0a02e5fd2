// A process's session with its collector: starting it, and waiting for the collector no longer than it makes progress.
#pragma once

#include <atomic>
#include <cstdint>

#include "probe/core/process.h"
#include "wire/ring.h"

namespace nexus::probe {

struct Session {
  std::atomic<bool> has_failed;  // to start
  bool starts_at_fork;           // before the child has had the chance to give up its descriptors
  // For an answer and for room in a ring: the collector's progress when a wait for it was last given up, plus one.
  std::atomic<uint64_t> answer_given_up_at;
  std::atomic<uint64_t> room_given_up_at;
};
extern constinit PerProcess<Session> session;

// A collector must read the process's map and rights before the program goes on, since that may end or drop them at
// once. A caller that will soon ask it to catch up anyway says `Later`.
enum class CatchUp : uint8_t { Now, Later };

// Starts this process's collector, if it has none yet. False, after one warning, if that cannot be done.
// Under a ProcessLock.
bool start_session(CatchUp catch_up = CatchUp::Now);
// Under Yama the collector may see where threads sleep only if this process names it as its ptracer. A process can name
// only one, so this does nothing unless the collector needs it.
void let_collector_see_sleeps();

// Waits until the ring has room for so many words. False if the collector will not make any.
bool await_room(const wire::RingWriter& ring, size_t words);

// Asks the collector to catch up, flush or finish, and waits. Returns whether it did.
bool ask_collector(wire::Request wire::Header::* what);

}  // namespace nexus::probe
