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
// Lists a new call, or a suspended one that `resumes`. A recursive call is not listed. Returns the scope's start.
uint64_t open_scope(Thread& thread, wire::Tally& tally, const Function& function, ProfiledCall* call,
                    uint64_t frame, bool resumes);
// Closes the call's scope, wherever it is in the list. Returns false if the call has no time to record. Inside an Editing.
// The caller takes over `labels`.
bool close_scope(Thread& thread, ProfiledCall* call, bool only_from_top, wire::LabelsHandle& labels);

}  // namespace nexus::probe
