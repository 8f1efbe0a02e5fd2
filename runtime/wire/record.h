// What the probe has seen of one thread at one moment: a RecordHeader, then scopes, frames, tail frames, stack words,
// general registers, awaiters and fingerprints. A record holds readings and no weight; the collector's accounting works out what it stands for.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "wire/blocks.h"

namespace nexus::wire {

constexpr size_t kMaxRecordScopes = 32;
constexpr size_t kMaxFingerprints = 255;  // the memory map serves for any further libraries
constexpr size_t kMostStackWords = size_t{1} << 17;
// Less time off the CPU than this is the noise of reading two clocks.
constexpr uint64_t kShortestWait = 20'000;
// A wall-clock call of this length reports its end, so that a wait of this length stays with its own call.
constexpr uint64_t kLongWait = 250'000;

// The longer a thread has slept, the less a late look at it matters.
constexpr uint64_t gap_between_looks(uint64_t slept_ns) {
  return std::max(std::min<uint64_t>(slept_ns / 32, 50'000'000),
                  std::min<uint64_t>(slept_ns / 64, 250'000'000));
}

struct Registers {
  uint64_t key;  // see unwind_rule.h
  uint64_t sp;
  uint64_t fp;
  uint64_t link;  // 0 where there is none, or it is not known
};

// The general registers are sent in the order of their DWARF numbers, and no CPU has more than this.
constexpr size_t kMostGeneralRegisters = 31;

enum class Ending : uint8_t {
  Complete,
  Truncated,
  Incomplete,
  Lost,    // the ring had no room for the stack
  NoRule,  // the collector goes on from `registers`, in the copy of the stack
};

enum class RecordKind : uint8_t {
  PerfSample,   // a perf event has fired
  Tick,         // the thread's CPU-time timer has fired
  FirstSample,  // a signal has reached a thread that the collector found, and that has no timer yet
  Start,        // the thread begins to sample itself
  Stop,         // it no longer does, as it ends or as sampling rests
  Inherited,    // a child of fork has been inside these calls since its birth
  CallStart,    // a wall-clock call is about to begin
  CallEnd,      // the innermost call has ended
  Allocation,   // a sampled block, or work; it follows its HeapEvent, and has no readings
  Look,         // the watcher has looked at the thread from outside
  HolderLook,   // it has looked at the holder of `held_lock`; the id is 0 if no thread of the process is that
  Holding,      // the thread has held `held_lock` at a sample
  Stillness,    // no thread has run since the watcher's last look at it; this tells of no single thread
};

enum class ThreadState : uint8_t {
  Running,
  Runnable,  // waiting for a CPU
  Asleep,    // the kernel does not tell such a thread's frame pointer
};

constexpr uint64_t kUnread = UINT64_MAX;

// The thread's counters since its birth. A perf sample leaves the CPU clock unread if the thread cannot have left its
// CPU since the perf sample before.
struct Readings {
  uint64_t cpu_ns = kUnread;
  uint64_t user_ns = kUnread;  // this and the next advance by whole scheduler ticks
  uint64_t system_ns = kUnread;
  uint64_t sleeps = kUnread;
  uint64_t preemptions = kUnread;
};

// How often each source observes the thread; 0 for one that does not.
struct Intervals {
  uint64_t perf_ns = 0;  // of CPU time in user code
  uint64_t tick_ns = 0;  // of CPU time
  uint64_t look_ns = 0;  // of wall time
};

enum class LockKind : uint8_t {
  None,
  Mutex,
  OtherMutex,  // one that is awaited as other things are too, with a deadline
  SharedMutex,
  Refused,  // the kernel has refused a priority-inheriting mutex, and glibc sleeps on a word of its own stack
};

// The lock that a sleeping thread waits for, provided that its system call turns out to come from a locking function.
struct LockWait {
  uint64_t lock;
  LockKind kind;
  uint8_t has_timeout;
};

struct RecordHeader {
  uint32_t words;  // of the whole record
  uint32_t tid;
  uint32_t stack_words;
  uint16_t frames;
  uint16_t tail_frames;
  uint8_t scopes;
  uint8_t labelled_scopes;  // a LabelIds follows the scopes for each of these
  uint8_t fingerprints;
  RecordKind kind;
  ThreadState state;
  Ending ending;
  Ending tail_ending;
  uint8_t ends_at_null;    // the walk is Incomplete because the last frame's return address is 0
  uint8_t is_on_fiber;     // or on any other stack but the one that the thread was born with
  uint8_t starts_at_call;  // the first frame has called the probe, and was not interrupted
  uint8_t has_stack;
  uint8_t is_stopped;        // by a signal or a debugger
  uint8_t follows_loss;      // the thread's record before this one found no room
  uint8_t is_between_ticks;  // of a Tick: the collector has sent it, at a random moment
  uint8_t ends_first_call;   // the thread has been inside its innermost call ever since its Start
  uint8_t blocks_signal;     // of a Start: the thread has the sampling signal blocked
  // If not 0, only this many stack words are from `stack_start` on, in an alternate signal stack. The rest are from
  // `interrupted_start` on.
  uint16_t alternate_words;
  uint8_t await_words;  // see coroutine.h
  uint8_t
      general_registers;  // of the first frame, if a signal has interrupted it and the walk ends with NoRule
  uint64_t time;          // a count
  Readings readings;
  Intervals intervals;
  ThreadName thread;
  Registers registers;
  uint64_t deep_stack;  // the offset of a DeepStack in the shared memory, or 0 if the words are in the record
  uint64_t stack_start;  // the address of the first stack word
  uint64_t interrupted_start;
  uint64_t tail_anchor;  // the frame record from which the tail was walked, or 0
  uint64_t scope_frame;  // the frame of the innermost scope, or 0
  uint64_t held_lock;
  LockWait awaited;
};
constexpr size_t kRecordHeaderWords = sizeof(RecordHeader) / 8;

// The stack words of a record follow this, if they are too many for the ring.
struct DeepStack {
  std::atomic<uint64_t> is_unread;  // the collector clears it, and so gives the room back
};

// Set in a tail frame whose caller was found by assuming a frame pointer.
constexpr uint64_t kGuessed = uint64_t{1} << 63;

enum class Relation : uint8_t { Inside, Carried, Other };

// Innermost first, and Inside before Carried before Other.
struct RecordScope {
  uint32_t function;
  Relation relation;
  uint8_t slow;  // the call has reached slower_than
  uint64_t call;
  // The rest is known only of the thread's own calls, and is 0 for others.
  uint64_t start;  // a count: of a coroutine's latest resumption; 0 if the call is not timed
  uint64_t frame;
  uint64_t return_address;
  uint64_t labels;  // 0 for a call without labels; else the offset of its LabelIds in the shared memory
};

// Which file was loaded at an address when the sample was taken.
struct Fingerprint {
  uint64_t start;
  uint64_t hash;
};

// The first bytes of a module hold its headers and, as a rule, its build id.
constexpr size_t kFingerprintedWords = 128;
inline uint64_t hash_module(const uint64_t* words) {
  uint64_t hash = 0;
  for (size_t i = 0; i < kFingerprintedWords; ++i) {
    hash = (hash ^ words[i]) * 0x9e37'79b9'7f4a'7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

}  // namespace nexus::wire
