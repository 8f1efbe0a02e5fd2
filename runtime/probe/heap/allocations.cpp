// An allocation is sampled in two steps. The thread's sampler runs at a rate that is cheap to know, and at least as
// fine as any file wants. Only what it chooses is worth asking which calls are open on other threads, and is then thinned to
// the rate of the files that do want it.
#include "probe/heap/allocations.h"

#include <span>
#include <utility>

#include "probe/calls/scopes.h"
#include "probe/heap/events.h"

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

// Null if there is no memory, or the collector does not know the function.
wire::HeapTally* make_heap_tally(const Thread& thread, const Function& function) {
  if (function.published_in != program.generation) return nullptr;
  wire::Block* block =
      allocate_block(wire::BlockKind::HeapTally, sizeof(wire::HeapTally), thread.slot, function.index);
  if (block == nullptr) return nullptr;
  publish_block(*block);
  return block->payload<wire::HeapTally>();
}

[[gnu::cold]] wire::HeapTally& add_heap_tally(Thread& thread, uint32_t index) {
  const sys::BlockedSignals blocked;
  const Function& function = *program.profiled.at(index);
  const bool is_counted = function.info.memory != 0 && &function != whole_program_function.load();
  wire::HeapTally* tally = is_counted ? make_heap_tally(thread, function) : nullptr;
  if (tally != nullptr) tally->rate = rate_of(index);
  if (tally == nullptr) tally = &thread.heap.uncounted;
  thread.heap.tallies.set(index, tally);
  return *tally;
}

// Returns the rate for the thread's sampler.
uint64_t count_in_scopes(Thread& thread, size_t size) {
  HeapState& heap = thread.heap;
  uint64_t rate = heap.outside_rate;
  const uint64_t number = ++heap.allocations;
  for (const Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (!scope->is_open()) continue;
    wire::HeapTally* tally = heap.tallies.find(scope->function);
    if (tally == nullptr) tally = &add_heap_tally(thread, scope->function);
    // Fibers and coroutines can have several calls of one function open.
    if (std::exchange(tally->counted_as, number) != number) count_in(*tally, size);
    rate = std::max(rate, tally->rate);
  }
  if (heap.whole_program != nullptr) count_in(*heap.whole_program, size);
  for (const uint32_t function : std::span(thread.calls.carried.functions, thread.calls.carried.count))
    rate = std::max(rate, rate_of(function));
  return rate;
}

// Before and after the window of `delay` and `duration`, only the clock is worth an occasional look.
void adapt_rates(Thread& thread) {
  HeapState& heap = thread.heap;
  const Process& self = process();
  const bool rests =
      self.has_window && self.heap_windows.load() == 0 && !program.paused.load() && !sampling_is_on();
  const uint64_t finest = rests ? kUnwantedRate : kEveryAllocation;
  for (const Scope* scope = thread.top; scope > thread.scopes; --scope) {
    wire::HeapTally* tally = scope->is_open() ? heap.tallies.find(scope->function) : nullptr;
    if (tally != nullptr && tally != &heap.uncounted)
      tally->rate = std::min(rate_of(scope->function), finest);
  }
  const uint64_t outside = std::min(finest_outside_rate(), finest);
  heap.outside_rate =
      outside == kEveryAllocation
          ? outside
          : std::min(outside, std::max({heap.wanted_rate, heap.outside_rate / 2, kUnwantedRate}));
}

bool inherits_memory_scope(const Thread& thread) {
  return std::any_of(thread.scopes + 1, thread.top + 1, [](const Scope& scope) {
    return scope.is_open() && heap_file_of(scope.function) != nullptr;
  });
}

Thread* adopt_allocating_thread() {
  // A child of vfork is no thread of this process.
  if (finest_outside_rate() == 0 || sys::process_id() != process().pid) return nullptr;
  const sys::BlockedSignals blocked;
  if (current_thread->tid != 0) return current_thread;
  Thread* thread = adopt_thread();
  // glibc keeps the first 32 keys in the thread's control block, and allocates for the others.
  if (thread != nullptr && program.has_thread_key && program.thread_key < 32)
    pthread_setspecific(program.thread_key, thread);
  return thread;
}

// Returns the calling thread with its state up to date, or null if nothing is recorded for it.
[[gnu::noinline]] Thread* catch_up_with_epoch(const wire::Registers& caller) {
  // A child of fork cannot wait for its first sample, or its sums would not be exact.
  if (current_thread->calls.inherited && program.setup.programs_signal == 0 &&
      inherits_memory_scope(*current_thread)) {
    program.on_busy_child(caller);
  }
  if (current_thread->calls.inherited || process().shared.load() == nullptr) return nullptr;
  Thread* thread = current_thread->tid != 0 ? current_thread : adopt_allocating_thread();
  if (thread == nullptr) return nullptr;
  HeapState& heap = thread->heap;
  const uint64_t epoch = heap_epoch.load();
  const Function* whole = whole_program_function.load();
  if (whole != nullptr && heap.whole_program == nullptr) {
    if (whole->published_in != program.generation) return nullptr;
    heap.whole_program = make_heap_tally(*thread, *whole);
  }
  if (heap.tallies.find(0) == nullptr) {
    const sys::BlockedSignals blocked;
    if (!heap.tallies.set(0, &heap.uncounted)) return nullptr;
  }
  heap.sampler.seed(count_in_handler() ^ uint64_t{thread->tid} << 40);
  heap.thinner.seed(~count_in_handler());
  heap.outside_rate = heap.wanted_rate = finest_outside_rate();
  heap.epoch = epoch;
  return thread;
}

// `rate` is the one that the allocation was chosen at.
[[gnu::noinline]] void offer_sample(Thread& thread, wire::HeapEvent event, uint64_t rate,
                                    const wire::Registers& caller) {
  const bool has_window = process().heap_windows.load(std::memory_order_relaxed) != 0;
  const bool is_sampling = sampling_is_on();
  wire::RecordScope listed[wire::kMaxRecordScopes];
  const std::span scopes(listed, is_sampling ? list_scopes(&thread, 0, listed) : 0);
  uint64_t wanted = has_window ? heap_window.rate.load(std::memory_order_relaxed) : 0;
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
  if (has_window) add_sampled_bytes(heap_window, event.weight);
  for (const wire::RecordScope& scope : scopes) {
    if (HeapFile* file = heap_file_of(scope.function)) add_sampled_bytes(*file, event.weight);
  }
  send_allocation(thread, event, caller, is_sampling);
}

}  // namespace

constinit std::atomic<const Function*> whole_program_function{nullptr};

void note_slowly(const void* block, size_t size, const wire::Registers& caller) {
  if (is_setting_up) return;
  Thread* thread = current_thread;
  if (thread->heap.epoch != heap_epoch.load(std::memory_order_relaxed)) thread = catch_up_with_epoch(caller);
  if (thread == nullptr) return;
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
