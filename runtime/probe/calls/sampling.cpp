#include "probe/calls/sampling.h"

#include <new>

#include "probe/calls/inherited_labels.h"
#include "probe/core/clock.h"
#include "probe/core/lock.h"
#include "probe/core/startup.h"
#include "probe/cpu/install_handler.h"
#include "probe/cpu/periods.h"
#include "probe/cpu/readings.h"
#include "probe/cpu/signal_stack.h"
#include "probe/cpu/timers.h"
#include "probe/heap/heap.h"
#include "probe/launch/session.h"
#include "probe/scopes/callers.h"
#include "probe/scopes/work_sums.h"
#include "probe/sites/sites.h"
#include "probe/unwind/capture.h"

namespace nexus::probe {
namespace {

constexpr size_t kCallRingWords = 4096 * wire::kCallRecordWords;

// What is left of the last batch of spills; see wire::Tally.
struct Spills {
  char* next;
  size_t offset;
  size_t left;
  size_t batch;
};
NEXUS_PER_PROCESS PerProcess<Spills> spare_spills;

// Spills lie side by side in batches, so that no page of theirs holds anything that is always used.
uint64_t* allocate_spill(uint64_t& offset) {
  constexpr size_t kLargestBatch = 64;
  Spills& spills = *spare_spills;
  if (spills.left == 0) {
    spills.batch = std::clamp<size_t>(2 * spills.batch, 1, kLargestBatch);
    spills.next =
        shared_memory->allocate(((spills.batch * wire::kSpillSize) + 63) & ~size_t{63}, spills.offset);
    if (spills.next == nullptr) return nullptr;
    spills.left = spills.batch;
  }
  --spills.left;
  offset = std::exchange(spills.offset, spills.offset + wire::kSpillSize);
  return reinterpret_cast<uint64_t*>(std::exchange(spills.next, spills.next + wire::kSpillSize));
}

void open_window() {
  const options::Settings& settings = process_settings();
  window->start_ns = sys::read_clock(CLOCK_MONOTONIC) + settings.delay.ns;
  window->end_ns = settings.duration.ns != 0 ? window->start_ns + settings.duration.ns : UINT64_MAX;
  window->is_set = settings.delay.ns != 0 || settings.duration.ns != 0;
  shared().window_end_ns.store(window->end_ns);
  shared().window_start_ns.store(window->start_ns);
}

bool lower(std::atomic<uint64_t>& period, uint64_t wanted) {
  if (period.load() != 0 && period.load() <= wanted) return false;
  period.store(wanted);
  return true;
}

// Adds what the function asks for to the process's sampling. Returns whether the collector now has more to sample.
bool widen_sampling(const Function& function) {
  if (sampling->period_ns.load() == 0) {
    install_handler();
    take_signals();
    // With `listen`, a child has had its collector since the fork.
    shared().setup.earlier_cpu_ns = program.setup.earlier_cpu_ns;
    open_window();
  }
  const uint64_t period = sys::kSecond / function.info.hz;
  const bool more_waits = function.info.wall != 0 && lower(sampling->wall_period_ns, period);
  const bool more_locks = function.info.locks != 0 && !std::exchange(sampling->follows_locks, true);
  // Any thread may turn out to be a waker.
  const bool more_wakers = function.info.waits != 0 && !process().follows_waits.exchange(true);
  const bool more_threads =
      (function.info.all_threads != 0 || more_wakers) && !std::exchange(sampling->has_all_threads, true);
  // A new file must not begin at the low rate that hz=auto has come to.
  const bool is_new_file =
      function.published_in != program.generation && function.info.first_of_file == function.index;
  const bool more_samples = is_new_file && settled(&wire::Periods::sample_ns) > period;
  return lower(sampling->period_ns, period) || more_samples || more_waits || more_locks || more_wakers ||
         more_threads;
}

// Under a ProcessLock. Returns null if there is no memory.
void* make_room_for_caller(const Function& function) {
  if (caller_lists->find(function.group) == nullptr) {
    void* const list = allocate(sizeof(CallerList));
    if (list == nullptr || !caller_lists->set(function.group, new (list) CallerList{})) return nullptr;
  }
  return allocate(sizeof(Caller));
}

wire::Tally* make_tally(Thread& thread, Function& function, bool& collector_must_catch_up) {
  void* caller = nullptr;
  uint64_t spill_offset = 0;
  watch_heap_for(function);
  if (function.info.waits != 0) program.hook_wakes();
  {
    const ProcessLock locked;
    if (function.info.all_threads != 0) caller = make_room_for_caller(function);
    // The first function of a process always widens the sampling.
    if (!start_session(CatchUp::Later)) return nullptr;
    // The handler must be in place before the collector hears of anything to sample.
    collector_must_catch_up = widen_sampling(function);
    // The collector must hear of a file before root is given up, or it could not begin it.
    collector_must_catch_up |= function.published_in != program.generation && function.waits_for_file &&
                               function.info.first_of_file == function.index && sys::call(SYS_geteuid) == 0;
    if (!publish_function(function, wire::BlockKind::ProfiledFunction)) return nullptr;
    if (function.info.timed != 0) {
      uint64_t* spill = allocate_spill(spill_offset);
      if (spill == nullptr || !thread.spills.set(function.index, spill)) return nullptr;
    }
  }
  if (!share_thread(thread)) return nullptr;
  if (function.slower_than != 0) {
    attach_ring(thread.call_records, wire::BlockKind::CallRing, kCallRingWords, thread.slot);
  }
  wire::Block* block =
      allocate_block(wire::BlockKind::Tally, sizeof(wire::Tally), thread.slot, function.index);
  if (block == nullptr) return nullptr;
  auto* tally = block->payload<wire::Tally>();
  tally->timed = function.info.timed;
  tally->min = UINT64_MAX;
  tally->spill = spill_offset;
  if (!thread.tallies.set(function.index, tally)) return nullptr;
  publish_block(*block);
  if (caller != nullptr)
    thread.callers.set(function.index, new (caller) Caller{tally, &function, &thread, {}, {}});
  return tally;
}

// The first record has a stack though it stands for no time. That teaches the collector the rules for the thread's
// outermost frames, before a sample is too deep for a copy to reach them.
[[gnu::noinline]] void start_sampling(Thread& thread) {
  ensure_signal_stack();
  Observation start = observe_start(thread, wire::RecordKind::Start);
  arm(thread, start.readings);
  thread.cpu.awaits_first_call = true;
  start.wants_stack = true;
  capture(thread, callers_registers(), start);
  // A thread's first record and its timer take some 50 us, which are not the function's time.
  start = observe_start(thread, wire::RecordKind::Start);
  start.wants_stack = false;
  start.blocks_signal = (callers_signal_mask & sys::signal_bit(static_cast<int>(program.setup.signal))) != 0;
  capture(thread, callers_registers(), start);
}

}  // namespace

void sample_thread(Thread& thread) {
  if (sampling_is_over() || !share_thread(thread)) return;
  const bool was_idle = shared().idle.load(std::memory_order_relaxed) != 0 && shared().idle.exchange(0) != 0;
  thread.cpu.is_for_request = false;
  if (was_idle) {
    if (threads_need_standby()) signal_all_threads();
    shared().watcher_bell.fetch_add(1);
    sys::wake(shared().watcher_bell);
  }
  if (!was_idle && thread.cpu.armed) return;
  start_sampling(thread);
  ring_doorbell();
}

wire::Tally* prepare_calls(Thread& thread, Function& function) {
  wire::Tally* tally = thread.tallies.find(function.index);
  bool collector_must_catch_up = false;
  if (tally == nullptr) tally = make_tally(thread, function, collector_must_catch_up);
  if (tally == nullptr) return nullptr;
  // Only the CPU's counter is read on the fast path.
  tally->slow_path_flags.store(
      (function.info.timed != 0 && program.setup.counter == 0 ? wire::kSlowClock : 0) |
      (counts_work() ? wire::kCountsWork : 0));
  if (Caller* caller = thread.callers.find(function.index)) list_caller(*caller);
  sample_thread(thread);
  if (collector_must_catch_up) {
    ask_collector(&wire::Header::catch_up);
    if (function.info.wall != 0) let_collector_see_sleeps();
    serve_timer_requests();
    // Starting up is not the function's time.
    if (thread.top == thread.scopes && thread.cpu.armed) start_sampling(thread);
  }
  return tally;
}

void take_over_inherited(Thread& thread, const wire::Registers* interrupted) {
  if (!thread.calls.inherited) return;
  thread.calls.inherited = false;
  delete_timer(thread);
  const uint64_t process_ns = sys::read_clock(CLOCK_PROCESS_CPUTIME_ID);
  program.setup.earlier_cpu_ns = since(read_cpu_clock(), process_ns);
  for (Scope* scope = thread.scopes + 1; scope <= thread.top; ++scope) {
    if (!scope->is_open()) continue;
    Function& function = *program.profiled.at(scope->function);
    wire::Tally* tally = prepare_calls(thread, function);
    if (tally == nullptr) continue;
    tally->open_since.store(scope->start);
    ++tally->calls;
  }
  restore_inherited_labels(thread);
  program.setup.earlier_cpu_ns = 0;
  thread.cpu.awaits_first_call = false;
  if (!thread.cpu.armed) return;
  Observation inherited = observe(thread, wire::RecordKind::Inherited, count_in_handler(), read_cpu_clock());
  inherited.wants_stack = interrupted != nullptr;
  capture(thread, interrupted != nullptr ? *interrupted : callers_registers(), inherited);
}

}  // namespace nexus::probe
