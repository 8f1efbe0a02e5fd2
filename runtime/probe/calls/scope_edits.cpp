#include "probe/calls/scope_edits.h"

#include <utility>

#include "probe/core/clock.h"
#include "probe/scopes/call_labels.h"
#include "probe/scopes/work_sums.h"

namespace nexus::probe {
namespace {

[[gnu::noinline]] void remove_closed(Thread& thread, bool only_from_top) {
  while (thread.top->call == Scope::kClosed) {
    thread.top->call = 0;
    sys::signal_fence();
    --thread.top;
  }
  if (only_from_top) return;
  Scope* kept = thread.scopes + 1;
  for (Scope* scope = kept; scope <= thread.top; ++scope) {
    // An entry under construction belongs to code that a signal has interrupted, and must stay where it is.
    if (scope->call == 0) return;
  }
  for (Scope* scope = kept; scope <= thread.top; ++scope) {
    if (scope->call == Scope::kClosed) continue;
    if (kept != scope) *kept = *scope, scope->call = 0;
    ++kept;
  }
  for (Scope* unused = kept; unused <= thread.top; ++unused) unused->call = 0;
  sys::signal_fence();
  thread.top = kept - 1;
}

}  // namespace

[[gnu::noinline]] void close_stale(Thread& thread, const ProfiledCall* call, uint64_t frame) {
  close_departed(thread);
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    // A handler has left by siglongjmp in the middle of this entry's enter or exit.
    if (scope->call == 0 && has_risen_above(thread, scope->frame - 16, {frame, frame}))
      mark_closed(thread, *scope);
    if (!scope->is_open()) continue;
    if ((scope->call & ~Scope::kSlowExit) == reinterpret_cast<uint64_t>(call) ||
        was_left(thread, scope->frame, scope->return_address, {frame, frame})) {
      abandon(thread, *scope);
    }
  }
  remove_closed(thread, false);
}

namespace {

// Whether the code at `frame` was called from within `scope`, rather than running in another fiber.
bool runs_within(Thread& thread, const Scope& scope, uint64_t frame) {
  if (frame > scope.frame) return false;
  KnownDescent& known = thread.calls.descent;
  if (known.frame != scope.frame)
    known = {scope.frame, scope.frame, live_frame_is_on_main_line(thread, scope.frame)};
  if (known.is_on_main_line) return thread.stack.contains(frame);
  StackReader stack(thread.stack, frame);
  uint64_t record = frame;
  while (record < known.low) {
    if (!stack.reach_record(record) || StackReader::word(record) <= record) return false;
    record = StackReader::word(record);
  }
  if (record > scope.frame) return false;
  known.low = std::min(known.low, frame);
  return true;
}

// Returns false for a recursive call. Calls that are open side by side must all take the slow exit.
bool join_open_calls(Thread& thread, const Function& function, uint64_t frame, bool interrupts) {
  bool found = false;
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    interrupts |= scope->call == 0;
    if (!scope->is_open() || scope->function != function.index) continue;
    if (function.info.coroutine == 0 && runs_within(thread, *scope, frame)) return false;
    take_slow_exit(thread, *scope);
    found = true;
  }
  // With no scope to show for the open call, this is a signal handler that has interrupted its enter or exit,
  // unless one has jumped out of there.
  return found || !interrupts;
}

// Adds a scope, which opens when its `call` is set. In this order, a signal handler that interrupts finds the entry
// either unused or whole.
Scope& push_scope(Thread& thread, uint32_t function, uint64_t frame) {
  Scope& scope = thread.top[1];
  // A handler may have jumped out of a fast enter that had begun to fill the entry.
  scope.call = 0;
  scope.frame = frame;
  sys::signal_fence();
  thread.top = &scope;
  sys::signal_fence();
  // Again, since a handler's own call may have used the entry until now.
  scope.frame = frame;
  scope.return_address = StackReader::word(frame + 8);
  scope.function = function;
  scope.labels = 0;
  return scope;
}

}  // namespace

Scope* find_scope(Thread& thread, uint64_t key) {
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if ((scope->call & ~Scope::kSlowExit) == key) return scope;
  }
  return nullptr;
}

void open_scope(Thread& thread, wire::Tally& tally, const Function& function, ProfiledCall* call,
                uint64_t frame) {
  call->owner = ProfiledCall::kIgnored;
  const Editing editing(thread, frame);
  if (!editing.is_nested()) close_stale(thread, call, frame);
  const bool is_sole = tally.open_since.load(std::memory_order_relaxed) == 0;
  if (!is_sole && !join_open_calls(thread, function, frame, editing.is_nested())) return;

  const WorkBoundary boundary(thread, editing.is_nested());
  const uint64_t now = function.info.timed != 0 ? read_count() : 1;
  call->id = call->start = now;
  ++tally.calls;
  if (thread.top >= thread.last) {
    call->owner = ProfiledCall::kUnlisted;
    return;
  }
  call->owner = reinterpret_cast<uint64_t>(&thread);
  Scope& scope = push_scope(thread, function.index, frame);
  scope.id = scope.start = now;
  if (is_sole) tally.open_since.store(now, std::memory_order_relaxed);
  sys::signal_fence();
  scope.call = reinterpret_cast<uint64_t>(call) | Scope::kSlowExit;
}

void open_stretch(Thread& thread, wire::Tally& tally, const Scope& stretch) {
  if (thread.top != thread.scopes) close_stale(thread, nullptr, stretch.frame);
  if (thread.top >= thread.last) return;
  Scope& scope = push_scope(thread, stretch.function, stretch.frame);
  scope.start = stretch.start;
  scope.id = stretch.id;
  if (stretch.labels != 0) attach_labels(thread, scope, stretch.labels);
  if (tally.open_since.load(std::memory_order_relaxed) == 0)
    tally.open_since.store(stretch.id, std::memory_order_relaxed);
  sys::signal_fence();
  scope.call = stretch.call | Scope::kSlowExit;
}

wire::LabelsHandle close_stretch(Thread& thread, uint64_t key) {
  Scope* scope = find_scope(thread, key);
  if (scope == nullptr) return 0;
  const wire::LabelsHandle labels = std::exchange(scope->labels, 0);
  if (scope == thread.top && scope == thread.scopes + 1) {
    scope->call = 0;
    thread.tallies.at(scope->function)->open_since.store(0, std::memory_order_release);
    sys::signal_fence();
    --thread.top;
  } else {
    mark_closed(thread, *scope);
    remove_closed(thread, false);
  }
  return labels;
}

bool close_scope(Thread& thread, ProfiledCall* call, bool only_from_top, wire::LabelsHandle& labels) {
  labels = 0;
  const WorkBoundary boundary(thread, only_from_top);
  Scope* scope = find_scope(thread, reinterpret_cast<uint64_t>(call));
  if (scope == nullptr) {
    if (call->owner == ProfiledCall::kUnlisted) return true;
    Thread& owner = *reinterpret_cast<Thread*>(call->owner);
    const auto address = reinterpret_cast<uint64_t>(call);
    // It began before a fork, or it was taken for one that longjmp had left and has been timed already.
    if (owner.tid == 0 || (&owner == &thread && thread.stack.contains(address))) return false;
    // Its fiber has changed threads.
    labels = close_from_afar(owner, address);
    call->id = call->start;
    return true;
  }
  if (!scope->was_resumed()) call->start = scope->start;
  call->id = scope->call_id();
  if (scope != thread.top && is_on_main_line(thread, scope->frame)) {
    // What was opened after it on the same stack has been left by longjmp.
    for (Scope* inner = thread.top; inner > scope; --inner) {
      if (inner->is_open() && inner->frame <= scope->frame && is_on_main_line(thread, inner->frame))
        abandon(thread, *inner);
      if (inner->call == 0) mark_closed(thread, *inner);
    }
  }
  if (thread.calls.descent.frame == scope->frame && !thread.calls.descent.is_on_main_line)
    thread.calls.descent.frame = 0;
  labels = detach_labels(thread, *scope);
  mark_closed(thread, *scope);
  remove_closed(thread, only_from_top);
  return true;
}

}  // namespace nexus::probe
