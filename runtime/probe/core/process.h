// What holds for one process. A child of fork finds it all zero, even if no fork handler ran.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "probe/core/program.h"
#include "probe/core/shared_memory.h"
#include "wire/blocks.h"
#include "wire/counter.h"
#include "wire/header.h"

namespace nexus::probe {

struct Thread;
struct Caller;

// The threads that may be inside one of a group of functions; see calls/callers.h.
struct CallerList {
  std::atomic<Caller*> first;
  std::atomic<const Caller*> last_inside;
  std::atomic<bool> is_being_pruned;
};

// What is left of the last batch of spills; see wire::Tally.
struct Spills {
  char* next;
  size_t offset;
  size_t left;
  size_t batch;
};

struct Process {
  uint32_t pid;
  uint32_t proc_pid;                  // its number in /proc
  std::atomic<uint32_t> lock;         // see process_lock.h; never taken for a sample
  std::atomic<uint32_t> forks;        // that are under way
  std::atomic<uint32_t> action_lock;  // of Program::host_action; held with signals blocked
  std::atomic<uint32_t> stderr_lock;
  std::atomic<uint64_t> first_line_ns;

  // Null until the collector has been started.
  std::atomic<wire::Header*> shared;
  SharedMemory memory;
  std::atomic<uint32_t> threads_with_deep_stacks;
  Spills spills;
  std::atomic<bool> start_failed;
  bool starts_at_fork;  // before the child has had the chance to give up its descriptors
  bool traces_published;
  std::atomic<uint64_t> given_up_at[2];  // by Patience::For: the collector's progress then, plus one
  std::atomic<uint32_t> warned;          // bits of Warning

  std::atomic<bool> takes_signals;
  std::atomic<uint64_t> period_ns;  // the shortest of its functions; 0 until the first is called
  uint64_t window_start_ns;
  uint64_t window_end_ns;
  bool has_window;
  std::atomic<bool> window_has_ended;
  bool has_all_threads;
  bool follows_locks;
  std::atomic<uint64_t> wall_period_ns;  // the shortest of its functions with clock=wall, or 0
  std::atomic<bool> exiting;
  std::atomic<uint32_t> timers;

  std::atomic<uint32_t> timer_requests_seen;
  std::atomic<uint64_t> requested_timers[wire::kTimerRequests];  // a thread id and its timer, or 0

  bool is_taking_over;  // inherited calls: the signal mask is not the program's

  std::atomic<uint32_t> heap_lanes;           // a bit for each that is taken
  std::atomic<uint64_t> heap_lanes_stuck_at;  // the next event's number then, plus one

  std::atomic<uint32_t> slot_count;
  std::atomic<uint32_t> sweep_at;                   // a slot count
  std::atomic<uint32_t> owners[wire::kMaxThreads];  // a thread id, or 0 for a free slot
  std::atomic<Thread*> slots[wire::kMaxThreads];
  Table<CallerList> callers;  // by Function::group; written under the lock
};

// Null before the first call or fork.
extern constinit std::atomic<Process*> current_process;
inline Process& process() { return *current_process.load(std::memory_order_acquire); }
inline wire::Header& shared() { return *process().shared.load(std::memory_order_acquire); }

// A new, zeroed block of shared memory that the collector does not know yet, or null with a warning. Lock-free.
wire::Block* allocate_block(wire::BlockKind kind, size_t size, uint32_t thread, uint32_t function = 0);
// A zeroed spill for a tally, or null with a warning. Under Process::lock.
uint64_t* allocate_spill(uint64_t& offset);
void publish_block(wire::Block& block);
void ring_doorbell();

// Two CPUs' counters may differ by a little, so a later reading can be the lower one.
constexpr uint64_t since(uint64_t earlier, uint64_t later) { return later > earlier ? later - earlier : 0; }

// The time in the unit of Setup::ns_per_count.
inline uint64_t count_in_handler() {
  return program.setup.counter != 0 ? wire::read_counter() : sys::read_clock(CLOCK_MONOTONIC);
}

inline uint64_t counts_to_ns(uint64_t counts) {
  return static_cast<uint64_t>(static_cast<double>(counts) * program.setup.ns_per_count);
}

inline uint64_t ns_to_counts(uint64_t ns) {
  return static_cast<uint64_t>(static_cast<double>(ns) / program.setup.ns_per_count);
}

// Whether samples taken now are wanted.
bool sampling_is_on();
// Whether no sample will ever be wanted again.
bool sampling_is_over();

}  // namespace nexus::probe
