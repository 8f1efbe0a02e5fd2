// A thread's scopes, which are its open profiled calls: listing them for a sample, and closing those that have ended
// without an exit, as by longjmp. Safe in signal handlers.
#pragma once

#include <cstdint>

#include "probe/core/thread.h"
#include "wire/record.h"

namespace nexus::probe {

// Takes the scope out of the open ones, and leaves its entry for the thread to remove.
void mark_closed(Thread& thread, Scope& scope);
// Makes a call that began on the fast path end on the slow one.
void take_slow_exit(Thread& thread, Scope& scope);
// Closes the scope of a call that began on `owner` and has ended on the calling thread, as a fiber's may. The owner
// may be asleep for good, so this cannot be left to it.
// Returns its labels.
wire::LabelsHandle close_from_afar(Thread& owner, uint64_t call);
// Closes the scope of a call that was left without an exit, and times the call until now.
void abandon(Thread& thread, Scope& scope);
// Whether a frame is on the thread's main line: on its own stack, and not in a fiber whose stack is a local array there.
bool is_on_main_line(Thread& thread, uint64_t frame);
// Like is_on_main_line, without a system call, for a frame that is known to be mapped.
bool live_frame_is_on_main_line(Thread& thread, uint64_t frame);
// Where running code is. A sample's frame pointer may hold anything.
struct Position {
  uint64_t sp;
  uint64_t fp;
};
// Whether code at `here` has risen above `frame`, as after longjmp and unlike in a signal handler or a fiber.
bool has_risen_above(Thread& thread, uint64_t frame, Position here);
// Whether the call that had `frame` is gone.
bool was_left(Thread& thread, uint64_t frame, uint64_t return_address, Position here);
// Closes a scope that the thread, in rearranging its scopes, has put back after close_from_afar() had closed it.
void close_departed(Thread& thread);

// The thread's innermost open scope. Null if there is none.
const Scope* innermost_scope(const Thread& thread);
// The profiles that a sample of the thread belongs to. A call that has just `ended` comes first.
size_t list_scopes(const Thread& thread, uint64_t now, wire::RecordScope (&scopes)[wire::kMaxRecordScopes],
                   const Scope* ended = nullptr);

}  // namespace nexus::probe
