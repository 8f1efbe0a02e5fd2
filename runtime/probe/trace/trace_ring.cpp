#include "probe/trace/trace_ring.h"

#include "probe/core/clock.h"
#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/core/startup.h"
#include "probe/launch/session.h"
#include "probe/sites/sites.h"

namespace nexus::probe {
namespace {

constexpr size_t kTraceRingWords = size_t{1} << 18;
constexpr size_t kDeferredWords = 4096;
// For what is sent without asking for room: deferred events, notes, and a thread's start, name and end.
constexpr size_t kSpare = kDeferredWords + 32;
constexpr size_t kSpareForName = 8;
// Entries of the list of open calls that the fast path leaves to signal handlers.
constexpr uint64_t kHandlerDepth = 256;

void begin_event(TraceState& trace, void* frame) {
  trace.writer = reinterpret_cast<uint64_t>(frame);
  sys::signal_fence();
}

void send_name(Thread& thread) {
  thread.name = sys::thread_name();
  for (uint32_t piece = 0; piece < wire::kNamePieces; ++piece) {
    const auto bytes = static_cast<uint32_t>(thread.name.words[piece / 2] >> (piece % 2 * 32));
    thread.trace.ring.push(wire::make_event(wire::EventKind::Note, piece, bytes));
  }
}

bool await_room(const TraceState& trace, size_t notes = 0) {
  const size_t words = trace.depth() + kSpare + 3 + notes;
  return trace.ring.room() >= words || (process_settings().trace_overflow == options::Overflow::Wait &&
                                        probe::await_room(trace.ring, words));
}

NEXUS_PER_PROCESS PerProcess<bool> has_published_functions;

// A child of fork has its parent's functions, and a collector that has not heard of them.
bool publish_functions() {
  const ProcessLock locked;
  if (!start_session()) return false;
  for (uint32_t i = 0; !*has_published_functions && i < program.traced_count; ++i) {
    if (!publish_function(*program.traced.at(kFirstFunction + i), wire::BlockKind::TracedFunction))
      return false;
  }
  *has_published_functions = true;
  return true;
}

}  // namespace

bool start_trace_ring(Thread& thread) {
  TraceState& trace = thread.trace;
  if (trace.deferred == nullptr) trace.deferred = static_cast<uint64_t*>(sys::map(kDeferredWords * 8));
  if (trace.deferred == nullptr || !publish_functions()) return false;
  // Where address space is short, more threads get a ring if each is smaller.
  const size_t words = shared_memory->file_size() >> 28 != 0 ? kTraceRingWords : kTraceRingWords / 8;
  if (!attach_ring(trace.ring, wire::BlockKind::TraceRing, words, thread.slot)) return false;
  trace.position = reinterpret_cast<uint64_t*>(&trace.ring.ring()->written);
  if (trace.writer == 0) trace.writer = NEXUS_NO_WRITER;
  return true;
}

void end_trace_ring(Thread& thread) {
  TraceState& trace = thread.trace;
  if (!trace.started) return;
  const sys::BlockedSignals blocked;
  send_name(thread);
  trace.ring.push(wire::make_event(wire::EventKind::ThreadEnd, 0, 0));
  trace.started = false;
  trace.room = 0;
}

bool make_room(Thread& thread, size_t notes) {
  TraceState& trace = thread.trace;
  if (trace.has_writer()) {
    return trace.deferred_count + trace.depth() + 2 < kDeferredWords && trace.started && await_room(trace);
  }
  if (!await_room(trace, notes)) return false;
  if (!trace.started) {
    const sys::BlockedSignals blocked;
    trace.ring.push(wire::make_event(wire::EventKind::ThreadStart, 0, thread.tid));
    send_name(thread);
    trace.started = true;
  }
  return true;
}

void renew_allowance(Thread& thread) {
  TraceState& trace = thread.trace;
  if (!trace.started || trace.has_writer()) return;
  const uint64_t capacity = trace.ring.capacity();
  if (program.guards) check_guards(trace.ring.ring(), sizeof(wire::Ring) + (capacity * 8), "a trace ring");
  begin_event(trace, __builtin_frame_address(0));
  const uint64_t position = trace.ring.position();
  const uint64_t room = trace.ring.room();
  const uint64_t index = position & (capacity - 1);
  trace.start = position;
  trace.events = trace.ring.ring()->words() + index;
  // Each event of the allowance may be an enter, whose exit needs room too. The fast path reads only the CPU's counter.
  const auto beyond = [](uint64_t needed, uint64_t there) { return there - std::min(needed, there); };
  trace.room = program.setup.counter == 0
                   ? 0
                   : std::min({capacity - index, beyond(trace.depth() + kSpare + 2, room) / 2,
                               beyond(trace.depth() + kHandlerDepth, trace.capacity)});
  sys::signal_fence();
  // The enter that has labels to send must come to the runtime.
  if (trace.deferred_count != 0 || trace.expected_call != nullptr) trace.room = 0;
  end_event(trace);
  // This wakes the collector well before the ring is full.
  if (room < capacity / 4 * 3 && position - trace.rang_at >= capacity / 4) {
    trace.rang_at = position;
    ring_doorbell();
  }
}

void send_event(TraceState& trace, wire::EventKind kind, uint32_t state, std::span<const uint64_t> notes) {
  const auto make = [&] {
    return wire::make_event(kind, traced_index(state), (state & kTimedTrace) != 0 ? read_count() : 0);
  };
  if (!trace.has_writer()) {
    send_deferred(trace);
    begin_event(trace, __builtin_frame_address(0));
    if (!notes.empty()) trace.ring.push(notes.data(), notes.size());
    trace.ring.push(make());
    return end_event(trace);
  }
  const sys::BlockedSignals blocked;
  trace.room = 0;
  if (trace.deferred_count < kDeferredWords) trace.deferred[trace.deferred_count++] = make();
}

void send_note(TraceState& trace, wire::Note note, uint64_t value) {
  if (!trace.started) return;
  // A note is never put aside, and may have the spare room but not that of the exits.
  if (trace.has_writer() ||
      (!await_room(trace) && trace.ring.room() < trace.depth() + kDeferredWords + kSpareForName))
    return trace.ring.count_loss();
  send_deferred(trace);
  begin_event(trace, __builtin_frame_address(0));
  trace.ring.push(wire::make_note(note, value));
  end_event(trace);
}

void end_event(TraceState& trace) {
  sys::signal_fence();
  trace.writer = NEXUS_NO_WRITER;
  sys::signal_fence();
  send_deferred(trace);
}

void send_deferred(TraceState& trace) {
  if (trace.deferred_count == 0 || trace.has_writer()) return;
  const sys::BlockedSignals blocked;
  trace.ring.push(trace.deferred, trace.deferred_count);
  trace.deferred_count = 0;
}

}  // namespace nexus::probe
