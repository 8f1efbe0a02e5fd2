// A thread's state. Only that thread and its signal handlers write it, unless a field says otherwise.
#pragma once

#include <nexus/inline.h>

#include <atomic>
#include <cstdint>
#include <span>

#include "probe/core/clock.h"
#include "probe/core/coroutine_state.h"
#include "probe/core/heap_state.h"
#include "probe/core/label_state.h"
#include "probe/core/process.h"
#include "probe/core/recent_modules.h"
#include "probe/core/shared_memory.h"
#include "probe/core/work_state.h"
#include "probe/system/stack_memory.h"
#include "probe/system/table.h"
#include "wire/ring.h"
#include "wire/scope_list.h"
#include "wire/tick_pace.h"

namespace nexus::probe {

// An open profiled call; a nexus_scope. Other threads read these without a lock, and bear with a stale one.
struct Scope {
  // Scope::call is 0 while the entry is being pushed or popped.
  static constexpr uint64_t kSlowExit = wire::kSlowExit;
  static constexpr uint64_t kClosed = wire::kClosedScope;

  uint64_t call;
  uint64_t frame;
  uint64_t return_address;  // found in the frame; once it is gone, so is the call
  uint64_t start;           // for a coroutine, of its latest resumption
  uint64_t id;
  uint32_t function;
  wire::LabelsHandle labels;  // only with kSlowExit

  [[nodiscard]] bool is_open() const { return __atomic_load_n(&call, __ATOMIC_RELAXED) > kClosed; }
  [[nodiscard]] uint64_t call_id() const { return (call & kSlowExit) != 0 ? id : start; }
  [[nodiscard]] bool was_resumed() const { return call_id() != start; }
};
using wire::kMaxScopes;

// An open traced call. For lines on stderr, `start` is its time in nanoseconds.
using TraceScope = nexus_scope;

struct TraceState : nexus_tracer {
  // These serve one thread after another.
  TraceScope* scopes;  // scopes[0] is a sentinel
  wire::RingWriter ring;
  uint64_t capacity;   // of the scopes
  uint64_t* deferred;  // the events of signal handlers that met a writer
  ExpectedLabels* expected;

  const nexus_call* expected_call;  // whose labels are being put, before its enter
  uint64_t rang_at;                 // the ring's position when the collector was last woken
  uint32_t deferred_count;
  bool ready;
  bool started;  // the ring knows this thread
  bool holds_stderr;

  [[nodiscard]] uint64_t depth() const { return static_cast<uint64_t>(top - scopes); }
  [[nodiscard]] bool has_writer() const { return writer > NEXUS_NO_WRITER; }
};

// What is known of the stack below the scope at `frame`, so that a recursive call need not walk all the way up to it.
struct KnownDescent {
  uint64_t frame;
  uint64_t low;  // the lowest frame known to share its stack
  bool is_on_main_line;
};

struct CallState {
  uint64_t editing;  // the frame of a slow path that is rearranging the scopes, or 0
  bool inherited;    // the scopes are the parent's, and not yet counted here
  nexus_context carried;
  wire::LabelSetId carried_labels[NEXUS_CONTEXT_CAPACITY];
  wire::LabelsHandle carried_records[NEXUS_CONTEXT_CAPACITY];  // each may since have gone to another call
  KnownDescent descent;
  // A call that another thread ended while this one was rearranging its scopes. The other thread writes it.
  uint64_t departed;
};

// The thread's timer, and what it remembers of its last samples so as to read its clocks no more often than it must.
struct CpuState {
  int timer;
  bool has_timer;
  bool armed;
  bool is_for_request;  // only a request has had it armed
  bool awaits_first_call;
  bool was_renamed;
  bool had_perf_sample;         // since the last tick
  uint64_t first_call;          // the address of the call that it was armed for, while that is open
  uint64_t armed_at_ns;         // by its CPU clock
  uint64_t ticked_at_ns;        // likewise
  uint64_t ticks_resume_at_ns;  // likewise; 0 unless it has been sampled between ticks
  uint64_t since_name_ns;       // the periods of the samples since its name was read
  uint64_t system_ns;           // at the last tick
  uint64_t perf_sampled_at;     // a count
  uint64_t perf_signalled_at;   // likewise, also by a signal that was passed over
  uint64_t read_at;             // a count, at which the CPU clock was last read
  wire::TickPace pace;
  const ucontext_t* interrupted;  // while the handler samples the thread
};

struct WallState {
  bool has_slept;  // since its last long call
  // The time and the readings of the last record that counted the thread's switches.
  uint64_t counted_at;
  uint64_t cpu_ns;
  uint64_t sleeps;
  uint64_t awake_since;  // the time of the first record with that many sleeps, or 0
};

// Where records are built and sent.
struct RecordOutlet {
  RecentModules lasting;
  wire::RingWriter ring;
  uint64_t* scratch;
  size_t scratch_words;
  // Copies of the stack that are too long for the ring go here; see wire::DeepStack.
  wire::Block* deep_stacks;
  uint64_t deep_stacks_offset;  // of that block's payload in the shared memory
  size_t last_deep_stack;       // these two are indices of words
  size_t deep_stacks_end;
  uint64_t skipped;  // records since the last that a nearly full ring has taken
};

struct Caller;

// The start of a Thread, which inline code reads as a nexus_thread.
struct FastPathState {
  Table<wire::Tally> tallies;
  Scope* top;
  Scope* last;
  TraceState trace;
};

// All zero is a thread that Nexus has not met: every fast path then fails over to a slow one.
struct Thread : FastPathState {
  // These belong to the slot, and serve one thread after another.
  Scope* scopes;           // scopes[0] is a sentinel
  Table<uint64_t> spills;  // of the timed tallies
  Table<Caller> callers;
  Table<LabelCounts> labels;
  LabelCounts* latest_labels;  // the one that has last had a number; it is quicker to reach
  uint32_t slot;
  wire::ThreadSlot* shared;
  std::atomic<uint64_t> sampled_unshared;  // stands in for ThreadSlot::last_sampled until then
  RecordOutlet outlet;
  wire::RingWriter call_records;
  CoroutineState coroutines;
  HeapState heap;
  WorkState work;

  // These are set as a thread takes the slot.
  uint32_t tid;
  wire::ThreadName name;
  OwnStack stack;

  // These are reset as it leaves.
  CallState calls;
  CpuState cpu;
  WallState wall;
};
static_assert(sizeof(Thread) <= kPage, "one page of it is wiped in a child of fork");

// __thread, unlike thread_local, never calls an initialiser. tls_end.cpp says why the alignment is fixed.
#define NEXUS_THREAD_LOCAL __attribute__((tls_model("initial-exec"), aligned(8))) __thread
extern NEXUS_THREAD_LOCAL Thread* current_thread;  // never null
extern NEXUS_THREAD_LOCAL bool thread_has_ended;

inline volatile nexus_thread* inline_thread() { return reinterpret_cast<nexus_thread*>(current_thread); }

inline std::atomic<uint64_t>& last_sampled(Thread& thread) {
  return thread.shared != nullptr ? thread.shared->last_sampled : thread.sampled_unshared;
}

// A thread's scopes lie in the pages after its Thread. A fork wipes the Thread and keeps them.
inline Scope* scopes_of(Thread& thread) {
  return reinterpret_cast<Scope*>(reinterpret_cast<char*>(&thread) + program.page_size + kScopesOffset);
}

// A Thread is never freed. It has a slot in this table, and serves one thread after another.
struct Slot {
  std::atomic<uint32_t> owner;  // a thread id, or 0 for a free slot
  std::atomic<Thread*> thread;  // null until the slot is whole
};

struct Slots {
  Slot* table;  // with room for wire::kMaxThreads
  std::atomic<uint32_t> count;
  std::atomic<uint32_t> sweep_at;  // a count
  std::atomic<uint32_t> timers;    // that the process has, of whichever threads

  std::span<Slot> all() { return {table, std::min<size_t>(count.load(), wire::kMaxThreads)}; }
};
extern constinit PerProcess<Slots> slots;

// Visits the Thread of every slot, also of the free ones.
template <class Visit>
void for_each_thread(Visit visit) {
  for (const Slot& slot : slots->all()) {
    if (Thread* const thread = slot.thread.load()) visit(*thread);
  }
}

// Gives the calling thread a slot if it has none, or returns null with a warning. Signals must be blocked. Lock-free.
Thread* adopt_thread();
// Has libc tell of the calling thread's end. Returns false if it cannot without allocating. Safe in signal handlers.
bool ask_for_thread_end();

// Frees the calling thread's slot. Signals must be blocked.
void release_thread(Thread& thread);
// Makes the calling thread one that Nexus has not met.
void forget_thread();
// Deletes a CPU-time timer that cpu/timers.h has made. The second also ends the thread's ticks.
void destroy_timer(int timer);
void delete_timer(Thread& thread);

// Tells the collector of the thread, if it does not know it yet.
bool share_thread(Thread& thread);
bool attach_ring(wire::RingWriter& writer, wire::BlockKind kind, size_t words, uint32_t slot);

}  // namespace nexus::probe
