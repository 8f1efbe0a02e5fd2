// The start of the memory that a probe shares with its collector.
//
// The program can overwrite any of it, so neither side trusts it: the probe keeps its pointers and indices in
// private memory, and the collector checks what it reads.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "wire/demand.h"
#include "wire/family.h"
#include "wire/heap.h"
#include "wire/record.h"
#include "wire/stopwatch.h"
#include "wire/unwind_rule.h"
#include "wire/waits.h"

namespace nexus::wire {

constexpr uint64_t kMagic = 0x3165'7269'7773'786e;
// A collector works only with a probe of its own version.
constexpr uint32_t kVersion = 9;

// The descriptors that the collector is started with.
constexpr int kMemoryDescriptor = 3;
constexpr int kMapsDescriptor = 4;
constexpr int kTraceDescriptor = 5;  // the program's own, if trace_file names one
constexpr int kProgramMemoryDescriptor = 6;

// `nexus run` sets these: the folder where each collector leaves a profile of all functions, and, if the second
// is present, that the whole program is one profiled call.
constexpr const char* kRunFolderVariable = "NEXUS_RUN_FOLDER";
constexpr const char* kRunWholeVariable = "NEXUS_RUN_WHOLE";
// Appears in that folder once `duration` has run out and the profile is complete.
constexpr const char* kWindowEndedFile = "window-ended";

// In Header::refused: the collector has said why it cannot go on.
constexpr uint32_t kRefused = 0x6e6f'7065;

constexpr size_t kPathSize = 4096;
constexpr size_t kMaxThreads = 32768;
constexpr size_t kMaxProfiledFunctions = 65536;
constexpr size_t kMaxLastingModules = 256;
constexpr size_t kTimerRequests = 1024;
constexpr size_t kMaxAwaitedLocks = 64;

// Written before the collector starts. The signals are final once the first profiled function is published.
struct Setup {
  uint32_t pid;
  uint32_t proc_pid;  // its number in /proc, which may be that of an outer PID namespace
  uint32_t machine;   // ELF's e_machine; under emulation it is not the collector's
  uint32_t signal;
  uint32_t max_depth;
  uint32_t parent_pid;  // that forked it, or 0
  FamilyId family;
  uint64_t flush_interval_ns;
  uint64_t tick_ns;  // of the kernel's scheduler

  // Calls are timed in counts: of the CPU's counter if `counter` is set, else of CLOCK_MONOTONIC.
  double ns_per_count;
  uint64_t origin_count;
  uint64_t origin_ns;

  // CPU time that no record will tell of: a whole program's before the runtime was loaded, or that of a child's other threads.
  uint64_t earlier_cpu_ns;

  uint64_t address_mask;  // what is left of a return address without its signature
  uint64_t fiber_root;    // the return address that makecontext plants
  // Where the modules start that can never be unloaded. Samples fingerprint all others, if `fingerprints` is set.
  uint64_t lasting_modules[kMaxLastingModules];

  // Flags are bytes, since not every byte is a valid bool.
  uint8_t counter, fingerprints, use_perf, forked, quiet, log, source, omits_times;

  uint8_t withholds_stderr;  // someone may be waiting for the process to close it
  uint8_t under_valgrind;
  uint8_t drops_trace_events;  // trace_overflow=drop
  uint8_t hooks_waits;         // see wait_gate.h

  uint8_t keeps_slow_traces;  // trace_keep=slow
  uint64_t trace_keep_ns;     // the duration that trace_keep gives, or 0

  ListenAddress listen;
  char trace_file[kPathSize];  // an absolute pattern in which only %p and %% are left, or empty
  char run_folder[kPathSize];

  uint64_t run_start_ns;  // CLOCK_REALTIME, no earlier than the start of the process that loaded the runtime
  // That process had run others before, as a shell has that execs its last command. The time is then that of the loading.
  uint8_t follows_commands;
  uint8_t serves_all_users;  // on loopback
};

// The probe adds one to `asked` and waits until `done` has reached that.
struct Request {
  std::atomic<uint32_t> asked;
  std::atomic<uint32_t> done;
};

// For locks=on: a lock whose holder the watcher has found running. A thread that holds it at a sample says so.
struct AwaitedLock {
  std::atomic<uint64_t> lock;  // its address; 0 for a free entry
  std::atomic<uint64_t> address_of_owner;
  std::atomic<uint32_t> holder;  // at the watcher's last look
};

struct AwaitedLocks {
  std::atomic<uint32_t> count;
  AwaitedLock entries[kMaxAwaitedLocks];
};

// As the collector has settled them. They are longer than what was asked for with hz=auto, and 0 until it has.
struct Periods {
  std::atomic<uint64_t> sample_ns;
  std::atomic<uint64_t> tick_ns;  // the CPU time from one of a thread's ticks to the next
  std::atomic<uint64_t> look_ns;
};

struct Header {
  // These five keep their places in every version.
  uint64_t magic;
  uint32_t version;
  std::atomic<uint32_t> refused;
  std::atomic<uint32_t> collector_pid;
  std::atomic<uint32_t> start_error;  // an errno

  Setup setup;

  // From the probe.
  alignas(64) std::atomic<uint32_t> doorbell;
  std::atomic<uint32_t> paused;
  std::atomic<uint32_t> watcher_bell;  // the collector's watcher sleeps on it, and the collector rings it too
  std::atomic<uint32_t> timer_requests_served;
  std::atomic<uint32_t> has_begun_exec;
  std::atomic<uint32_t> is_confined;  // a seccomp filter would harm the program for a signal
  std::atomic<uint64_t> newest_block;
  std::atomic<uint64_t> window_start_ns;  // CLOCK_MONOTONIC; 0 until the first profiled call
  std::atomic<uint64_t> window_end_ns;
  Request catch_up;  // read the new blocks and start sampling
  Request flush;     // these two are for the profiles
  Request finish;
  Request flush_trace;
  Request finish_trace;
  alignas(64) HeapOrder heap;
  std::atomic<Stopwatch> time_paused;  // in counts within the window

  // From the collector.
  alignas(64) std::atomic<uint32_t> progress;
  std::atomic<uint32_t> flush_failed;
  std::atomic<uint32_t> trace_failed;
  std::atomic<uint32_t> libraries_take_turns;  // a library was loaded at the address of an earlier one
  std::atomic<uint32_t> trace_progress;        // goes on while a profile's write is stuck
  // A robust futex: 0, or the id of the thread that serves the process. The kernel marks it when that thread dies.
  std::atomic<uint32_t> collector_life;
  std::atomic<uint32_t> has_perf;  // perf events can reach any thread, so none needs a timer in advance
  std::atomic<uint32_t> has_opened_events;  // some thread may have one that signals it
  std::atomic<uint32_t> needs_ptracer;      // the kernel hides from the collector where threads sleep
  alignas(64) std::atomic<uint32_t> idle;   // no call for a while, so sampling rests; a call clears it
  Periods periods;
  // The ids of threads that no perf event reaches. Any thread of the program can give them a timer.
  std::atomic<uint32_t> timers_requested;
  std::atomic<uint32_t> timer_requests[kTimerRequests];

  alignas(64) AwaitedLocks awaited_locks;
  alignas(64) Demand demand;
  WaitEnds wait_ends;

  alignas(64) RuleTable rules;
  uint64_t end_magic;
};

// A program may have an older probe linked in. Unless both sides can ignore a change, it needs a new kVersion.
static_assert(sizeof(Header) == 676416 && sizeof(Tally) == 1712 && sizeof(RecordHeader) == 224);

// A child of fork that runs this long inside its parent's call is not just about to exec.
constexpr uint64_t kBusyChild = 10'000'000;

// Marks the signals that are Nexus's own, in si_value.
enum class SignalValue : uint64_t {
  Tick = kMagic,   // from a thread's CPU-time timer
  RequestedTimer,  // from the timer that the collector has requested for a thread
  Forked,          // a child has worked for a while inside a scope of its parent
  BetweenTicks,    // see wait_gate.h
};

// The sampling signal by default. glibc reserves it for cancelling threads, so a program can neither handle, block nor
// await it through libc.
constexpr int kReservedSignal = 32;

constexpr bool is_real_time(uint64_t signal) { return signal >= 32; }
// One that the program may block, use or reset to its default action, which kills.
constexpr bool is_programs_real_time(uint64_t signal) { return signal > kReservedSignal; }

// If a thread runs for more than this many ticks without a signal, chance does not explain it: the signal is blocked or taken.
constexpr uint64_t kPatientTicks = 8;

// A thread that runs for no more than this many ticks is too brief for its own samples to stand for it.
constexpr uint64_t kBriefTicks = 2;

// Rates down to 100 Hz take perf events, which keep step with no loop. Lower ones make do with some of the ticks.
constexpr uint64_t kLongestPerfPeriod = 10'000'000;
constexpr bool needs_perf(uint64_t period_ns, uint64_t tick_ns) {
  return period_ns <= kLongestPerfPeriod || period_ns < 2 * tick_ns;
}

// The CPU time from one of a thread's ticks to the next, where ticks are the only samples.
constexpr uint64_t tick_interval(uint64_t period_ns, uint64_t tick_ns) {
  return period_ns < 2 * tick_ns ? tick_ns : period_ns;
}

}  // namespace nexus::wire
