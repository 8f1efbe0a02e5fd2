// The rest of the shared memory, after the Header: blocks that describe functions and threads, or hold tallies and rings.
// Each lies between two guard zones, and is linked to the one published before it.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "wire/histogram.h"
#include "wire/wait_gate.h"

namespace nexus::wire {

constexpr uint64_t kGuardWord = 0xa5a5'6472'6175'67a5;

struct Guard {
  uint64_t words[4];

  void fill() {
    for (uint64_t& word : words) __atomic_store_n(&word, kGuardWord, __ATOMIC_RELAXED);
  }
  [[nodiscard]] bool intact() const {
    uint64_t difference = 0;
    for (const uint64_t& word : words) difference |= __atomic_load_n(&word, __ATOMIC_RELAXED) ^ kGuardWord;
    return difference == 0;
  }
};

enum class BlockKind : uint32_t {
  ProfiledFunction = 1,
  TracedFunction,
  Thread,
  Tally,
  SampleRing,
  CallRing,  // a CallRecord for each sampled call that has reached slower_than
  TraceRing,
  Scratch,  // where the unwinder builds a sample; the collector ignores it
  HeapTally,
  HeapRing,
  CoroutineCalls,  // these two are arrays; see coroutine.h
  CoroutineWaits,
  // These are in labels.h.
  ValueNames,
  ValueTallies,
  ValueBuckets,  // an array of ValueBucket
  LabelTally,
  LabelSets,
  WorkTally,
};

// The payload follows, and then another Guard.
struct alignas(64) Block {
  uint64_t previous;  // offset; 0 for the first
  uint64_t size;      // of the payload, a multiple of 8
  BlockKind kind;
  uint32_t thread;
  uint32_t function;
  uint32_t unused;
  Guard front;

  template <class Payload>
  Payload* payload() {
    return reinterpret_cast<Payload*>(this + 1);
  }
  Guard& back(size_t payload_size) { return *reinterpret_cast<Guard*>(payload<char>() + payload_size); }
};

// Its three strings follow: name, symbol and file pattern.
struct FunctionInfo {
  uint32_t name_size;
  uint32_t symbol_size;
  uint32_t file_size;
  uint32_t hz;
  uint32_t first_of_file;  // the index of the first function with the same file
  uint8_t has_auto_rate;   // `hz` is only the highest
  uint8_t waits;           // only beside `locks`
  uint64_t slower_than_ns;
  uint8_t all_threads, wall, timed, coroutine, memory, locks;
  uint8_t omits_times;  // timeline=off
  uint8_t on_demand;    // a trace point that is dormant unless a request has woken it
};

// Whether the function keeps what other threads did during its slow calls.
constexpr bool keeps_other_threads(const FunctionInfo& function) {
  return function.slower_than_ns != 0 && function.all_threads != 0;
}

// Two threads can read the same count, so a call's id is the count at its start with its thread's slot in the top bits. A
// coroutine moves between threads; the probe gives those of one function with slower_than different counts instead.
constexpr uint64_t call_id(const FunctionInfo& function, uint32_t slot, uint64_t start) {
  return function.timed == 0 || function.coroutine != 0 ? start : start ^ (uint64_t{slot} << 49);
}
// For a call that is younger than some days, whichever thread has made it.
constexpr uint64_t age_of_call(uint64_t id, uint64_t now) { return (now - id) % (uint64_t{1} << 49); }
constexpr uint64_t start_of_call(const FunctionInfo& function, uint32_t slot, uint64_t id) {
  return call_id(function, slot, id);
}

struct CallRecord {
  uint64_t id;
  uint32_t function;
  uint32_t tid;
  uint64_t start;  // this and the next are counts
  uint64_t duration;
};
constexpr size_t kCallRecordWords = sizeof(CallRecord) / 8;

struct ThreadName {
  uint64_t words[2];
};

constexpr size_t kMaxCarried = 8;

struct CarriedCall {
  uint32_t function;
  uint16_t labels;  // a LabelSetId
  uint64_t call;
};

// What the collector may know of a thread. It belongs to one thread after another, and is all zero in between.
struct ThreadSlot {
  std::atomic<uint32_t> tid;
  std::atomic<uint32_t> armed;        // the thread has a timer running, and takes regular samples
  std::atomic<uint32_t> is_losing;    // its latest record found no room
  std::atomic<uint64_t> cpu_seen_ns;  // its CPU clock at its start, or at a recent signal
  std::atomic<uint64_t> carries;      // changes whenever carried work starts or ends; odd while it lasts
  std::atomic<WaitGate> gate;
  // A count, at which a record last listed the thread's scopes. The watcher writes it too.
  std::atomic<uint64_t> last_sampled;

  // These are for the watcher. The first four are addresses in the program.
  alignas(64) uint64_t inline_state;  // the thread's nexus_thread
  uint64_t scopes;                    // the sentinel of its list of open calls
  uint64_t stack_top;
  uint64_t coroutine;                // its RunningCoroutine; 0 until it has run a profiled one
  CarriedCall carried[kMaxCarried];  // up to the first with a function of 0

  alignas(64) std::atomic<uint64_t> perf_period_ns;  // from the collector; 0 without a perf event
};

struct SlowCall {
  uint64_t start;
  uint64_t duration;
  uint32_t tid;
  uint32_t labels;  // a LabelsHandle
  ThreadName thread;
};
constexpr size_t kSlowCalls = 10;
constexpr size_t kRecentCalls = 48;

constexpr size_t kNearBuckets = 128;
constexpr size_t kSpillSize = kBuckets * sizeof(uint64_t);

// A bucket's number and its count in one word. All zero is unused.
class BucketCount {
 public:
  // Returns false if the word is another bucket's.
  bool add_one(size_t bucket) {
    if (word_ % kOne != bucket) [[unlikely]] {
      if (word_ != 0) return false;
      word_ = bucket;
    }
    word_ += kOne;
    return true;
  }
  // For another thread than the writer.
  [[nodiscard]] BucketCount load() const {
    return std::bit_cast<BucketCount>(__atomic_load_n(&word_, __ATOMIC_RELAXED));
  }
  [[nodiscard]] size_t bucket() const { return word_ % kOne; }
  [[nodiscard]] uint64_t count() const { return word_ / kOne; }

 private:
  static constexpr uint64_t kOne = std::bit_ceil(kBuckets);
  uint64_t word_;
};

// The bits of Tally::slow_path_flags. Any of them sends the function's next call on that thread down the slow path.
// The call must make sure that its thread is sampled.
constexpr uint64_t kNeedsSetUp = 1;
// The function is timed by CLOCK_MONOTONIC, which the fast path does not read. This bit stays.
constexpr uint64_t kSlowClock = 2;
// The call may begin after a sleep, which would pass for its own unless it reads the clocks first.
constexpr uint64_t kAfterSleep = 4;
// The thread may have been dropped from the function's callers; see probe/scopes/callers.h.
constexpr uint64_t kQuiet = 8;
// The program counts its work, which only the slow path bills. This bit stays.
constexpr uint64_t kCountsWork = 16;

// The calls of one function in one slot. Times are counts. Only the slot's thread writes, but for `slow_path_flags`
// and `open_coroutines`.
struct Tally {
  std::atomic<uint64_t> open_since;       // 0 if no call is open; 1 for an open call that is not timed
  std::atomic<uint64_t> slow_path_flags;  // nonzero sends the next call down the slow path
  uint64_t timed;
  uint64_t calls;
  uint64_t slow_path_threshold;  // a call this long may be one of the slowest, or kept
  // The durations of the latest calls, which are not yet in what follows. Inline code knows the fields up to here.
  uint64_t recent_count;
  uint32_t recent[kRecentCalls];
  uint64_t total;
  uint64_t min;  // UINT64_MAX until a call has ended
  uint64_t kept;
  SlowCall slowest[kSlowCalls];  // in no order
  // The histogram. A function's calls mostly take similar times, so a bucket has a place here, by its low bits, unless
  // another has taken that. Only then does it go to the spill, a whole histogram whose pages cost nothing until used.
  uint64_t spill;  // its offset
  uint64_t has_spilled;
  BucketCount buckets[kNearBuckets];
  // With threads=all: the calls of a coroutine that have started in this slot and are running or waiting, on whichever thread.
  std::atomic<uint64_t> open_coroutines;

  [[nodiscard]] bool has_open_call() const {
    return open_since.load(std::memory_order_relaxed) != 0 ||
           open_coroutines.load(std::memory_order_relaxed) != 0;
  }
};

// The work that one slot's threads have counted inside one function, or carried for it.
struct WorkTally {
  uint64_t work;
  uint64_t billed_as;  // the probe's own
};

}  // namespace nexus::wire
