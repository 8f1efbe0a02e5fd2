// A thread's state. Only that thread and its signal handlers write it, unless a field says otherwise.
#pragma once

#include <nexus/abi.h>

#include <atomic>
#include <cstdint>

#include "probe/core/process.h"
#include "probe/core/table.h"
#include "probe/cpu/billing.h"
#include "probe/cpu/cpu_time_guess.h"
#include "probe/unwind/stack_memory.h"
#include "wire/ring.h"

namespace nexus::probe {

// An open profiled call. Other threads read these without a lock, and bear with a stale one.
struct Scope {
  // Scope::call is 0 while the entry is being pushed or popped.
  static constexpr uint64_t kSlowExit = 1;  // added to the address; `id` is then set
  static constexpr uint64_t kClosed = 1;    // left by longjmp, and waiting to be removed

  uint64_t call;
  uint64_t frame;
  uint64_t return_address;  // found in the frame; once it is gone, so is the call
  uint64_t start;
  uint64_t id;
  uint32_t function;

  [[nodiscard]] bool is_open() const { return __atomic_load_n(&call, __ATOMIC_RELAXED) > kClosed; }
  [[nodiscard]] uint64_t call_id() const { return (call & kSlowExit) != 0 ? id : start; }
  // A call that is not timed seems very old.
  [[nodiscard]] uint64_t age_ns(uint64_t count) const { return counts_to_ns(since(start, count)); }
};
constexpr size_t kMaxScopes = 1024;

// An open traced call.
struct TraceScope {
  const nexus_call* call;
  uint64_t frame;
  uint64_t return_address;
  uint32_t state;     // of its site
  uint64_t start_ns;  // for lines on stderr
};

struct TraceState {
  wire::RingWriter ring;
  // A call may start while the ring's position plus `depth` is below this, which leaves room for every exit.
  uint64_t limit;
  uint64_t depth;
  TraceScope* scopes;  // from index 1
  uint64_t capacity;
  uint64_t busy;  // the frame of the event that is being written, or 0
  uint32_t deferred_count;
  bool ready;
  bool started;         // the ring knows this thread
  uint64_t fast_depth;  // deeper events take the slow path; 0 if all must
  bool holds_stderr;
  uint64_t rang_at;
  uint64_t* deferred;  // the events of signal handlers that found the ring busy
};

// Spares recursive calls from walking all the way up to the scope at `frame`.
struct KnownDescent {
  uint64_t frame;
  uint64_t low;  // the lowest frame known to share its stack
  bool is_on_main_line;
};

// Where samples are built and sent.
struct RecordOutlet {
  wire::RingWriter ring;
  uint64_t* scratch;
  size_t scratch_words;
};

// How often a thread has left its CPU.
struct Switches {
  uint64_t sleeps;
  uint64_t waits;  // while it could have run on
};

// All zero is a thread that Nexus has not met: every fast path then fails over to a slow one.
struct Thread {
  Table<wire::Tally> tallies;
  Scope* top;
  Scope* last;
  TraceState trace;

  Scope* scopes;     // scopes[0] is a sentinel
  uint64_t editing;  // the frame of a slow path that is rearranging the scopes, or 0
  bool inherited;    // the scopes are the parent's, and not yet counted here
  bool watched;
  bool introduced;
  uint32_t tid;
  uint32_t slot;
  wire::ThreadName name;
  OwnStack stack;
  nexus_context carried;

  // Calls that began here and ended on another thread, as fibers do. Any thread adds to them.
  std::atomic<uint64_t> departed[64];
  std::atomic<bool> has_departed;
  KnownDescent descent;

  wire::ThreadSlot* shared;
  RecordOutlet outlet;
  wire::RingWriter verdicts;
  std::atomic<uint64_t> last_sampled;  // a count; the watcher writes it too
  Billing billing;
  CpuTimeGuess cpu_time;
  int timer;
  bool has_timer;
  bool armed;
  bool awaits_window;
  uint64_t witnessed_cpu_ns;

  // For clock=wall.
  uint64_t last_wall_count;
  uint64_t last_wall_cpu_ns;
  Switches last_switches;
  bool has_slept;         // since the last long call
  uint64_t settled_call;  // the start of the last call that began with no earlier waiting left over
  std::atomic<uint64_t> seen_waiting_ns;   // the watcher adds to it
  std::atomic<uint64_t> extra_waiting_ns;  // billed beyond that; the watcher takes it
};
static_assert(sizeof(Thread) <= kPage, "one page of it is wiped in a child of fork");

// __thread, unlike thread_local, never calls an initialiser.
#define NEXUS_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) __thread
extern NEXUS_THREAD_LOCAL Thread* current_thread;  // never null
extern NEXUS_THREAD_LOCAL bool thread_has_ended;

// These survive fork, unlike the Thread before them.
inline Scope* scopes_of(Thread& thread) {
  return reinterpret_cast<Scope*>(reinterpret_cast<char*>(&thread) + program.page_size);
}

// Gives the calling thread a slot, or returns null with a warning. Signals must be blocked. Lock-free.
Thread* adopt_thread();
// Frees the calling thread's slot. Signals must be blocked.
void release_thread(Thread& thread);
// Makes the calling thread one that Nexus has not met.
void forget_thread();
// Tells the collector of the thread, if it does not know it yet.
bool share_thread(Thread& thread);
bool attach_ring(wire::RingWriter& writer, wire::BlockKind kind, size_t words, uint32_t slot);

}  // namespace nexus::probe
