// An allocation is sampled in two steps. The thread's sampler runs at a rate that is cheap to know, and at least as
// fine as any file wants. Only what it chooses is worth asking which calls are open on other threads, and is then thinned to
// the rate of the files that do want it.
#include "probe/heap/allocations.h"

#include <algorithm>
#include <span>
#include <utility>

#include "probe/core/demand.h"
#include "probe/core/lock.h"
#include "probe/heap/events.h"
#include "probe/heap/general_hooks.h"
#include "probe/heap/rates.h"
#include "probe/scopes/scopes.h"

namespace nexus::probe {
namespace {

// A thread whose samples nobody has wanted lately asks no less often than this, and its weights stay right on average.
constexpr uint64_t kUnwantedRate = rate_for(16 << 10);

HeapFile* heap_file_of(uint32_t function) {
  const Function* found = program.profiled.find(function);
  return found != nullptr && found->info.memory != 0 ? found->heap : nullptr;
}

uint64_t rate_of(uint32_t function) {
  const HeapFile* file = heap_file_of(function);
  return file != nullptr ? file->rate.load(std::memory_order_relaxed) : 0;
}

[[gnu::cold]] wire::HeapTally& add_heap_tally(Thread& thread, uint32_t index) {
  const sys::BlockedSignals blocked;
  HeapState& heap = thread.heap;
  wire::HeapTally* tally = &heap.uncounted;
  const size_t size = sizeof(wire::HeapTally);
  if (heap_file_of(index) != nullptr && program.profiled.at(index)->published_in == program.generation) {
    if (wire::Block* block = allocate_block(wire::BlockKind::HeapTally, size, thread.slot, index)) {
      tally = block->payload<wire::HeapTally>();
      tally->rate = std::max(rate_of(index), heap.outside_rate);
      publish_block(*block);
    }
  }
  heap.tallies.set(index, tally);
  return *tally;
}

wire::HeapTally& heap_tally_of(Thread& thread, uint32_t function) {
  wire::HeapTally* tally = thread.heap.tallies.find(function);
  return tally != nullptr ? *tally : add_heap_tally(thread, function);
}

// Returns the rate for the thread's sampler.
uint64_t count_in_scopes(Thread& thread, size_t size) {
  uint64_t rate = 0;
  const uint64_t number = ++thread.heap.allocations;
  for (const Scope* scope = thread.scopes; scope <= thread.top; ++scope) {
    if (scope != thread.scopes && !scope->is_open()) continue;
    wire::HeapTally& tally = heap_tally_of(thread, scope->function);
    // Fibers and coroutines can have several calls of one function open.
    if (std::exchange(tally.counted_as, number) != number) count_in(tally, size);
    rate = std::max(rate, tally.rate);
  }
  for (const uint32_t function : std::span(thread.calls.carried.functions, thread.calls.carried.count))
    rate = std::max(rate, rate_of(function));
  return rate;
}

void set_rate(HeapState& heap, uint32_t function, uint64_t finest) {
  wire::HeapTally* tally = heap.tallies.find(function);
  if (tally == nullptr) return;
  const uint64_t own = tally != &heap.uncounted ? rate_of(function) : 0;
  tally->rate = std::max(std::min(own, finest), heap.outside_rate);
}

void adapt_rates(Thread& thread) {
  HeapState& heap = thread.heap;
  // Before and after the window of `delay` and `duration`, only the clock is worth an occasional look.
  const bool rests = window->is_set && !serves_allocations() && !program.paused.load() && !sampling_is_on();
  const uint64_t finest = rests ? kUnwantedRate : kEveryAllocation;
  const uint64_t outside = std::min(finest_outside_rate(), finest);
  heap.outside_rate =
      outside == kEveryAllocation
          ? outside
          : std::min(outside, std::max({heap.wanted_rate, heap.outside_rate / 2, kUnwantedRate}));
  for (const Scope* scope = thread.scopes; scope <= thread.top; ++scope)
    set_rate(heap, scope->function, finest);
}

bool inherits_memory_scope(const Thread& thread) {
  return std::any_of(thread.scopes + 1, thread.top + 1, [](const Scope& scope) {
    return scope.is_open() && heap_file_of(scope.function) != nullptr;
  });
}

Thread* adopt_allocating_thread() {
  if (finest_outside_rate() == 0 || !process().is_callers()) return nullptr;
  const sys::BlockedSignals blocked;
  return adopt_thread();
}

// Returns the calling thread with its state up to date, or null if nothing is recorded for it.
[[gnu::noinline]] Thread* catch_up_with_epoch(const wire::Registers& caller) {
  // A child of fork cannot wait for its first sample, or its sums would not be exact.
  if (current_thread->calls.inherited && !wire::is_programs_real_time(program.setup.signal) &&
      inherits_memory_scope(*current_thread)) {
    program.on_busy_child(caller);
  }
  if (current_thread->calls.inherited || process().shared.load() == nullptr) return nullptr;
  Thread* thread = current_thread->tid != 0 ? current_thread : adopt_allocating_thread();
  if (thread == nullptr) return nullptr;
  HeapState& heap = thread->heap;
  const uint64_t epoch = heap_epoch.load();
  const Function* whole = whole_program_function.load();
  if (whole != nullptr && whole->published_in != program.generation) return nullptr;
  const sys::BlockedSignals blocked;
  if (!heap.tallies.set(0, whole != nullptr ? &heap_tally_of(*thread, whole->index) : &heap.uncounted))
    return nullptr;
  heap.last_tally = heap.tallies.at(0);
  heap.last_tally->found_for = 0;
  heap.sampler.seed(count_in_handler() ^ uint64_t{thread->tid} << 40);
  heap.thinner.seed(~count_in_handler());
  heap.uncounted.rate = heap.outside_rate = heap.wanted_rate = finest_outside_rate();
  for (uint32_t i = 0; i < program.profiled_count; ++i) set_rate(heap, kFirstFunction + i, kEveryAllocation);
  heap.epoch = epoch;
  return thread;
}

// The quick path adds to one tally, so within a whole program it serves no other call.
void allow_quick_path(Thread& thread) {
  HeapState& heap = thread.heap;
  const Function* whole = whole_program_function.load(std::memory_order_relaxed);
  const bool serves_a_call =
      whole == nullptr || (thread.top != thread.scopes && thread.scopes[1].function == whole->index);
  heap.quick_end.store(thread.scopes + (serves_a_call ? 2 : 1));
  // Whoever has changed the epoch meanwhile may have interrupted the thread too early.
  if (heap.epoch != heap_epoch.load()) heap.interrupt();
}

// `rate` is the one that the allocation was chosen at.
[[gnu::noinline]] void offer_sample(Thread& thread, wire::HeapEvent event, uint64_t rate,
                                    const wire::Registers& caller) {
  const bool is_served = serves_allocations();
  const bool is_sampling = sampling_is_on();
  wire::RecordScope listed[wire::kMaxRecordScopes];
  const std::span scopes(listed, is_sampling ? list_scopes(thread, 0, listed) : 0);
  uint64_t wanted = is_served ? served_heap.rate.load(std::memory_order_relaxed) : 0;
  thread.heap.wanted_rate = wanted;
  for (const wire::RecordScope& scope : scopes) {
    wanted = std::max(wanted, rate_of(scope.function));
    if (program.profiled.at(scope.function)->info.all_threads != 0)
      thread.heap.wanted_rate = std::max(thread.heap.wanted_rate, rate_of(scope.function));
  }
  if (wanted == 0) return;
  // Thinning by less than half would save little and add noise.
  if (2 * wanted <= rate) event.weight = thread.heap.thinner.choose(event.weight, wanted).weight;
  if (event.weight == 0) return;
  if (is_served) add_sampled_bytes(served_heap, event.weight);
  for (const wire::RecordScope& scope : scopes) {
    if (HeapFile* file = heap_file_of(scope.function)) add_sampled_bytes(*file, event.weight);
  }
  send_allocation(thread, event, caller, is_sampling);
}

}  // namespace

constinit std::atomic<const Function*> whole_program_function{nullptr};

void note_slowly(const void* block, size_t size, const wire::Registers& caller) {
  if (is_setting_up || is_inside_allocator(caller.sp)) return;
  Thread* thread = current_thread;
  if (thread->heap.epoch != heap_epoch.load(std::memory_order_relaxed)) thread = catch_up_with_epoch(caller);
  if (thread == nullptr) return;
  if (thread->heap.quick_end.load(std::memory_order_relaxed) == nullptr && thread->calls.carried.count == 0)
    allow_quick_path(*thread);
  const uint64_t rate = count_in_scopes(*thread, size);
  if (thread->heap.sampler.passes_over(size, rate)) return;
  const ByteSampler::Choice choice = thread->heap.sampler.choose(size, rate);
  if (choice.may_change_rate) adapt_rates(*thread);
  if (choice.weight != 0) {
    offer_sample(*thread,
                 {wire::HeapEventKind::Allocation, reinterpret_cast<uint64_t>(block), size, choice.weight},
                 rate, caller);
  }
}

}  // namespace nexus::probe
