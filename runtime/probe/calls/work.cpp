// What code that counts its work calls.
#include <nexus/abi.h>

#include "probe/calls/scope_edits.h"
#include "probe/core/demand.h"
#include "probe/core/lock.h"
#include "probe/cpu/signal_stack.h"
#include "probe/heap/events.h"
#include "probe/scopes/work_sums.h"
#include "probe/unwind/capture.h"

namespace nexus::probe {
namespace {

bool wants_work_of_all_threads() {
  return function_of_all_threads() != nullptr && !thread_has_ended && process().shared.load() != nullptr &&
         process().is_callers();
}

void sample_work(void* registers) {
  Thread* thread = adopt_thread();
  if (thread == nullptr) return stop_work_counters();
  bill_work(*thread);
  follow_work(*thread);
  const uint64_t weight = pass_work_points(*thread);
  if (weight != 0 && !thread->calls.inherited && process().shared.load() != nullptr &&
      !process().exiting.load(std::memory_order_relaxed) && sampling_is_on())
    send_work(*thread, weight, *static_cast<const wire::Registers*>(registers));
}

}  // namespace
}  // namespace nexus::probe

using namespace nexus::probe;

NEXUS_API uint64_t nexus_work_offset() {
  program.counts_work.store(true);
  return reinterpret_cast<uint64_t>(work_counters) - reinterpret_cast<uint64_t>(__builtin_thread_pointer());
}

// Where this does nothing, the counter stays negative, and its next work calls again.
NEXUS_API void nexus_work_sample() {
  if (is_setting_up) return;
  Thread& thread = *current_thread;
  if (thread.tid == 0 && !wants_work_of_all_threads()) return stop_work_counters();
  if (thread.tid != 0 && Editing(thread, reinterpret_cast<uint64_t>(__builtin_frame_address(0))).is_nested())
    return;
  nexus::wire::Registers caller = callers_registers();
  // With the sampling handler's mask, the collector does not take this for a thread that blocks the signal.
  const sys::BlockedSignals blocked(~sys::ignored_signals.load(std::memory_order_relaxed));
  run_on_signal_stack(sample_work, &caller);
}
