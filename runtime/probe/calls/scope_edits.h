// Opening and closing scopes in any order, as recursion, longjmp, fibers and coroutines do.
#pragma once

#include <cstdint>

#include "probe/calls/profile_calls.h"
#include "probe/scopes/scopes.h"
#include "probe/scopes/work_sums.h"

namespace nexus::probe {

// While one exists, this thread's signal handlers do not rearrange its scopes. Their own profiled calls still take the fast path.
class Editing {
 public:
  // `frame` is the caller's.
  Editing(Thread& thread, uint64_t frame) : thread_(thread), was_editing_(thread.calls.editing) {
    // A handler that interrupted an edit may have left by siglongjmp.
    // No handler has the frame of the code that it interrupts.
    if (was_editing_ != 0 && has_risen_above(thread, was_editing_ - 16, {frame, frame})) was_editing_ = 0;
    thread.calls.editing = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
    sys::signal_fence();
  }
  ~Editing() {
    sys::signal_fence();
    thread_.calls.editing = was_editing_;
  }
  Editing(const Editing&) = delete;
  Editing& operator=(const Editing&) = delete;

  // If so, this is a handler that has interrupted another edit, and may only push and pop.
  [[nodiscard]] bool is_nested() const { return was_editing_ != 0; }

 private:
  Thread& thread_;
  uint64_t was_editing_;
};

// Surrounds a change of the calls that a thread works for, inside an Editing. A nested one leaves the work to the outer.
class WorkBoundary {
 public:
  WorkBoundary(Thread& thread, bool is_nested) : thread_(counts_work() && !is_nested ? &thread : nullptr) {
    if (thread_ != nullptr) bill_work(*thread_);
  }
  ~WorkBoundary() {
    if (thread_ != nullptr) follow_work(*thread_);
  }
  WorkBoundary(const WorkBoundary&) = delete;
  WorkBoundary& operator=(const WorkBoundary&) = delete;

 private:
  Thread* thread_;
};

// Ends the calls that longjmp has left, as seen from `frame`, and an earlier one at the address of `call`, which may
// be null. Inside an Editing that is not nested.
void close_stale(Thread& thread, const ProfiledCall* call, uint64_t frame);
// Lists a new call, unless it is recursive.
void open_scope(Thread& thread, wire::Tally& tally, const Function& function, ProfiledCall* call,
                uint64_t frame);
// Closes the call's scope, wherever it is in the list. Returns false if the call has no time to record. Inside an Editing.
// The caller takes over `labels`.
bool close_scope(Thread& thread, ProfiledCall* call, bool only_from_top, wire::LabelsHandle& labels);

// These two are for a running stretch of a coroutine, inside an Editing that is not nested. The first takes all from
// `stretch` but its return address. The second returns the labels of the scope whose `call` was `key`.
void open_stretch(Thread& thread, wire::Tally& tally, const Scope& stretch);
wire::LabelsHandle close_stretch(Thread& thread, uint64_t key);
// Null if the thread has no open scope with that `call`.
Scope* find_scope(Thread& thread, uint64_t key);

}  // namespace nexus::probe
