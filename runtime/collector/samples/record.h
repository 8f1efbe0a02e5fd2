// What a source has seen, with its stack finished. It holds readings and no weight.
#pragma once

#include <cstdint>

#include "collector/samples/sample.h"
#include "wire/record.h"

namespace nexus::collector {

enum class RecordKind : uint8_t {
  // Of one thread, from the probe; see wire/record.h.
  PerfSample,
  Tick,
  FirstSample,
  Start,
  Stop,
  Inherited,
  CallStart,
  CallEnd,
  Allocation,  // it becomes a HeapEvent, and is no part of the accounts of time
  Look,
  HolderLook,
  Holding,
  Stillness,
  // Of one thread, from the collector.
  Poll,           // its CPU clock, read from outside; it may be a tick behind
  OutsideSample,  // a perf event has written its stack into a ring; there was no signal, and no clock was read
  // Of the whole process.
  Loaded,     // the CPU clock is the process's as the runtime was loaded, which no thread's account has
  TakenOver,  // the CPU clock is the sum for all threads of a child of fork but the one that inherited calls
  OpenCalls,  // a poll of which functions with threads=all are open
  Census,  // every thread of interest has just been polled; the CPU clock is the process's, if that means all
  WindowStart,  // a delay has ended
  Flush,        // the files are about to be written for someone who waits for them
  SamplingEnd,  // no more signals are sent, for now or for good
};
static_assert(static_cast<int>(RecordKind::Stillness) == static_cast<int>(wire::RecordKind::Stillness));

// Each field means the same whatever the kind, and has its default where the source does not know it.
struct Record {
  RecordKind kind = RecordKind::Poll;
  uint64_t time_ns = 0;  // by the clock that times calls
  Context context;
  wire::Readings readings;
  wire::Intervals intervals;
  wire::ThreadState state = wire::ThreadState::Running;
  // Why there has been no record of the thread for a while, if the source knows of a reason.
  Remainder silence = Remainder::None;
  bool ends_first_call = false;  // the thread has been inside its innermost call ever since its Start
  bool blocks_signal = false;    // of a Start
  // Of a Poll: the thread has OutsideSamples. `silence` then tells what they cannot see, or is None if they see all.
  bool is_sampled_from_outside = false;
  bool is_between_ticks = false;  // of a Tick: it came at a random moment
  uint64_t held_lock = 0;         // the address of a lock that others wait for
  std::string lock_name{};        // of that lock
  HoldNews hold{};                // of a HolderLook

  [[nodiscard]] bool is_from_outside() const {
    return kind == RecordKind::OutsideSample || is_sampled_from_outside;
  }
  [[nodiscard]] bool is_of_holder() const {
    return kind == RecordKind::HolderLook || kind == RecordKind::Holding;
  }
  [[nodiscard]] bool has_cpu_clock() const { return readings.cpu_ns != wire::kUnread; }
};

}  // namespace nexus::collector
