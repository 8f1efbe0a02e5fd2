// A running stretch of a coroutine has a scope for each call that it is inside, and stops those calls' clocks of waits.
// All of this runs inside an Editing that is not nested.
#pragma once

#include <span>

#include "probe/coroutines/records.h"

namespace nexus::probe {

// One event on one thread. It reads the clock once at most.
class CoroutineEvent {
 public:
  // `caller` is where the program has called the runtime.
  CoroutineEvent(Thread& thread, const wire::Registers& caller) : thread(thread), caller(caller) {}

  uint64_t now() { return count_ != 0 ? count_ : count_ = read_count(); }
  // The call's clock of waits. The caller holds its lock.
  uint64_t waited(CoroutineCall& call);

  Thread& thread;
  const wire::Registers& caller;

 private:
  uint64_t count_ = 0;
};

// Gives the coroutine a call of its own, which begins at `start`. Returns false if there is no room.
bool begin_call(Thread& thread, Coroutine& coroutine, const Function& function, uint64_t start);
// Makes the thread ready for the calls that the coroutine has parts in. That can take a while, and so comes first.
void prepare_stretch(Thread& thread, Coroutine& coroutine, const wire::Registers& caller);

// `traits` are those of nexus_coroutine_resume.
void begin_stretch(CoroutineEvent& event, Coroutine& coroutine, uint64_t traits);

struct StretchEnd {
  // Interrupted: the coroutine has resumed another, which is not its own, and waits for that to suspend.
  enum class Cause : uint8_t { Defers, Awaits, Yields, Exits, Interrupted };

  Cause cause;
  // These are of a co_await.
  uint64_t place = 0;
  uint64_t number = 0;
  std::span<const uint64_t> words{};
};
void end_stretch(CoroutineEvent& event, Coroutine& coroutine, const StretchEnd& end);

}  // namespace nexus::probe
