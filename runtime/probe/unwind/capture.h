// Takes one sample: the calling thread's open calls, clocks and stack, sent to the collector as a record.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"
#include "probe/unwind/record_builder.h"
#include "wire/record.h"

namespace nexus::probe {

// What a record says beyond the thread's scopes and stack.
struct Observation {
  wire::RecordKind kind;
  uint64_t time;  // a count
  wire::Readings readings;
  wire::Intervals intervals;
  bool wants_stack = true;
  bool is_between_ticks = false;
  bool ends_first_call = false;
  bool blocks_signal = false;
  uint64_t held_lock = 0;
  const Scope* ended = nullptr;  // a call that was open at `time`, and is no longer listed
};

// Sends a record of the calling thread. It has the stack from `registers` if a profile wants that. Signals must be
// blocked.
void capture(Thread& thread, const wire::Registers& registers, const Observation& observation);

// An allocation's record takes these two steps of capture(), which need no blocked signals. The first closes the scopes that
// the code at `registers` has left. The second returns false if its walk has closed more; begin the record again then.
void close_left_scopes(Thread& thread, const wire::Registers& registers);
bool add_stack(Thread& thread, RecordBuilder& record, const wire::Registers& registers);

// Where the function that asks will return to. The link equals the key, which it never does in a signal.
[[gnu::always_inline]] inline wire::Registers callers_registers() {
  const auto frame = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  const uint64_t key = cpu::strip_signature(StackReader::word(frame + 8));
  return {key, reinterpret_cast<uint64_t>(__builtin_dwarf_cfa()), StackReader::word(frame), key};
}

}  // namespace nexus::probe
