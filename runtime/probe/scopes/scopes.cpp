#include "probe/scopes/scopes.h"

#include <utility>

#include "probe/core/demand.h"
#include "probe/scopes/call_labels.h"
#include "probe/scopes/callers.h"
#include "probe/scopes/durations.h"
#include "probe/scopes/work_sums.h"

namespace nexus::probe {
namespace {

// Calls `visit` with each open scope and its function, the innermost first.
template <class Visit>
void for_each_open(const Thread& thread, Visit visit) {
  for (const Scope* scope = __atomic_load_n(&thread.top, __ATOMIC_RELAXED); scope > thread.scopes; --scope) {
    if (!scope->is_open()) continue;
    if (const Function* function = program.profiled.find(scope->function)) visit(*scope, *function);
  }
}

template <class Visit>
void for_each_carried(const Thread& thread, Visit visit) {
  const uint32_t count = std::min<uint32_t>(thread.calls.carried.count, NEXUS_CONTEXT_CAPACITY);
  for (uint32_t i = 0; i < count; ++i) {
    if (const Function* function = program.profiled.find(thread.calls.carried.functions[i])) {
      visit(thread.calls.carried.calls[i], *function, thread.calls.carried_labels[i]);
    }
  }
}

// Work that was to be carried may be run by the very call that made it.
bool is_inside(const Thread& thread, const Function& function, uint64_t call) {
  bool is_found = false;
  for_each_open(thread, [&](const Scope& scope, const Function& open) {
    is_found |= &open == &function && wire::call_id(function.info, thread.slot, scope.call_id()) == call;
  });
  return is_found;
}

const wire::FunctionInfo* info_of(uint32_t index) {
  const Function* function = program.profiled.find(index);
  return function != nullptr ? &function->info : nullptr;
}

template <class List>
void add_own_scopes(const Thread& thread, uint64_t now, const Scope* ended, List& list) {
  const auto add = [&](const Scope& scope, const Function& function) {
    const bool is_slow = function.slower_than != 0 && since(scope.start, now) >= function.slower_than;
    list.add(function.info,
             wire::own_scope(reinterpret_cast<const nexus_scope&>(scope), function.info, thread.slot, is_slow,
                             labels_of(thread, scope) * wire::kHandleUnit));
  };
  if (ended != nullptr) add(*ended, *program.profiled.at(ended->function));
  for_each_open(thread, add);
  for_each_carried(thread, [&](uint64_t call, const Function& function, wire::LabelSetId set) {
    if (is_inside(thread, function, call)) return;
    const uint64_t labels = set != 0 ? label_sets_offset->load() + (set * sizeof(wire::LabelIds)) : 0;
    list.add(function.info, {function.index, wire::Relation::Carried, 0, call, 0, 0, 0, labels});
  });
}

// The start of the thread's oldest open call of the function, or 0. Fibers and coroutines can have several.
uint64_t oldest_start(const Thread& thread, uint32_t function) {
  uint64_t oldest = 0;
  for_each_open(thread, [&](const Scope& scope, const Function&) {
    if (scope.function == function) oldest = scope.call_id();
  });
  return oldest;
}

}  // namespace

void mark_closed(Thread& thread, Scope& scope) {
  scope.call = Scope::kClosed;
  scope.frame = 0;
  if (wire::Tally* tally = thread.tallies.find(scope.function))
    tally->open_since.store(oldest_start(thread, scope.function), std::memory_order_release);
}

void take_slow_exit(Thread& thread, Scope& scope) {
  scope.id = scope.call_id();
  scope.labels = detach_labels(thread, scope);
  sys::signal_fence();
  scope.call |= Scope::kSlowExit;
}

wire::LabelsHandle close_from_afar(Thread& owner, uint64_t call) {
  wire::LabelsHandle labels = 0;
  const auto may_be_undone = [&] { return __atomic_load_n(&owner.calls.editing, __ATOMIC_SEQ_CST) != 0; };
  const bool was_editing = may_be_undone();
  for (Scope* scope = __atomic_load_n(&owner.top, __ATOMIC_RELAXED); scope > owner.scopes; --scope) {
    Scope seen = *scope;
    uint64_t id = seen.call_id();
    if ((seen.call & ~Scope::kSlowExit) != call ||
        !std::atomic_ref(scope->call).compare_exchange_strong(seen.call, Scope::kClosed)) {
      continue;
    }
    labels = detach_labels(owner, seen);
    std::atomic_ref(scope->frame).compare_exchange_strong(seen.frame, 0);
    if (wire::Tally* tally = owner.tallies.find(seen.function))
      tally->open_since.compare_exchange_strong(id, oldest_start(owner, seen.function));
    break;
  }
  if (was_editing || may_be_undone()) std::atomic_ref(owner.calls.departed).store(call);
  return labels;
}

void abandon(Thread& thread, Scope& scope) {
  bill_work(thread);
  const Function& function = *program.profiled.at(scope.function);
  wire::Tally* tally = thread.tallies.find(scope.function);
  // A coroutine's call goes on without this scope, and keeps its labels.
  if (function.info.coroutine != 0) return mark_closed(thread, scope);
  const wire::LabelsHandle labels = detach_labels(thread, scope);
  if (tally != nullptr && function.info.timed != 0) {
    add_call(thread, function, *tally, scope.start, count_in_handler() - scope.start,
             was_sampled_since(thread, scope.start), labels);
  } else {
    release_labels(labels);
  }
  mark_closed(thread, scope);
}

bool is_on_main_line(Thread& thread, uint64_t frame) {
  return thread.stack.contains(frame) && sys::is_readable(frame) && live_frame_is_on_main_line(thread, frame);
}

bool live_frame_is_on_main_line(Thread& thread, uint64_t frame) {
  if (!thread.stack.contains(frame)) return false;
  StackReader stack(thread.stack, frame);

  for (uint64_t record = frame, below = 0; record > below && stack.reach_record(record);) {
    if (cpu::strip_signature(StackReader::word(record + 8)) == program.setup.fiber_root) return false;
    stack.advance(record);
    below = std::exchange(record, StackReader::word(record));
  }
  return true;
}

bool has_risen_above(Thread& thread, uint64_t frame, Position here) {
  return frame < here.sp && here.fp >= here.sp && here.fp % 8 == 0 && is_on_main_line(thread, here.fp) &&
         is_on_main_line(thread, frame) && !sys::is_on_alternate_stack(here.sp);
}

bool was_left(Thread& thread, uint64_t frame, uint64_t return_address, Position here) {
  // Below a stack without a guard page, a freed fiber stack can pass for the thread's own.
  constexpr uint64_t kNear = 1 << 20;
  const bool is_safe = frame - here.sp < kNear && (!stacks_may_have_guards.load(std::memory_order_relaxed) ||
                                                   (frame + 8) / kPage == here.sp / kPage);
  if (!thread.stack.contains(frame) || (!is_safe && !sys::is_readable(frame + 8))) return false;
  const valgrind::ErrorsIgnored ignored;
  return valgrind::as_defined(StackReader::word(frame + 8)) != return_address ||
         has_risen_above(thread, frame, here);
}

void close_departed(Thread& thread) {
  const std::atomic_ref departed(thread.calls.departed);
  const uint64_t call = departed.load(std::memory_order_relaxed) != 0 ? departed.exchange(0) : 0;
  for (Scope* scope = thread.scopes + 1; call != 0 && scope <= thread.top; ++scope) {
    if ((scope->call & ~Scope::kSlowExit) == call) return mark_closed(thread, *scope);
  }
}

const Scope* innermost_scope(const Thread& thread) {
  for (const Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (scope->is_open()) return scope;
  }
  return nullptr;
}

size_t list_scopes(const Thread& thread, uint64_t now, wire::RecordScope (&scopes)[wire::kMaxRecordScopes],
                   const Scope* ended) {
  wire::ScopeList list(scopes, is_demanded(&wire::Demand::wants_every_scope), info_of);
  add_own_scopes(thread, now, ended, list);
  const uint32_t groups = program.groups.load(std::memory_order_relaxed);
  for (uint32_t group = 0; group < groups && !list.is_full(); ++group) {
    CallerList* callers = caller_lists->find(group);
    const Caller* any = callers != nullptr ? callers->first.load(std::memory_order_acquire) : nullptr;
    if (any == nullptr || list.covers(any->function->info, wire::Relation::Other)) continue;
    if (const Function* open = find_open_elsewhere(*callers, &thread))
      list.add(open->info, {open->index, wire::Relation::Other, 0, 0, 0, 0, 0, 0});
  }
  return list.count();
}

}  // namespace nexus::probe
