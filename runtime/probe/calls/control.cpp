// nexus::flush, pause, resume and carry.
#include <nexus/abi.h>

#include <algorithm>
#include <span>

#include "probe/calls/label_keys.h"
#include "probe/calls/sampling.h"
#include "probe/calls/scope_edits.h"
#include "probe/core/clock.h"
#include "probe/core/demand.h"
#include "probe/core/lock.h"
#include "probe/core/startup.h"
#include "probe/cpu/periods.h"
#include "probe/launch/session.h"
#include "probe/scopes/call_labels.h"

namespace nexus::probe {
namespace {

void set_paused(bool paused) {
  program.paused.store(paused);
  wire::Header* header = process().shared.load();
  if (header == nullptr) return;
  header->paused.store(static_cast<uint32_t>(paused));
  // The waits of coroutines are measured by a clock that stands still meanwhile.
  const uint64_t now =
      window->is_set ? wire::count_in_window(*header, program.setup, read_count()) : read_count();
  wire::Stopwatch time = header->time_paused.load();
  while (!header->time_paused.compare_exchange_weak(time, paused ? time.started(now) : time.stopped(now))) {
  }
}

// Programs keep a nexus_context, so it cannot grow. Each function's word has the call's set of labels in its upper half,
// and the count has above it the generation in which those sets have their numbers.
constexpr int kLabelsShift = 16;
constexpr int kGenerationShift = 8;
static_assert(wire::kMaxProfiledFunctions <= 1U << kLabelsShift);

uint32_t function_in(uint32_t word) { return word % (1U << kLabelsShift); }
uint32_t count_of(const nexus_context& context) { return context.count % (1U << kGenerationShift); }

bool is_of_this_process(const nexus_context& context) {
  return context.count - count_of(context) == program.generation << kGenerationShift;
}

wire::LabelSetId labels_in(const nexus_context& context, uint32_t index) {
  return is_of_this_process(context) ? static_cast<wire::LabelSetId>(context.functions[index] >> kLabelsShift)
                                     : 0;
}

// While a context is at most half full, the other half has the records of its calls, which take carried work.
constexpr uint32_t kFirstRecord = NEXUS_CONTEXT_CAPACITY / 2;

wire::LabelsHandle record_in(const nexus_context& context, uint32_t index) {
  return count_of(context) <= kFirstRecord && is_of_this_process(context)
             ? context.functions[kFirstRecord + index]
             : 0;
}

void add(nexus_context& context, uint32_t function, uint64_t call, wire::LabelSetId labels,
         wire::LabelsHandle record) {
  const uint32_t count = count_of(context);
  const std::span known(context.functions, count);
  if (count == NEXUS_CONTEXT_CAPACITY || std::ranges::find(known, function, function_in) != known.end())
    return;
  context.functions[count] = function | (uint32_t{labels} << kLabelsShift);
  context.calls[count] = call;
  if (count < kFirstRecord) context.functions[kFirstRecord + count] = record;
  context.count = (program.generation << kGenerationShift) + count + 1;
}

void add_carried(nexus_context& context, const CallState& calls) {
  for (uint32_t i = 0; i < calls.carried.count; ++i)
    add(context, calls.carried.functions[i], calls.carried.calls[i], calls.carried_labels[i],
        calls.carried_records[i]);
}

// Returns false if this process samples nothing, as in a child that has only inherited the context.
bool prepare_to_carry() {
  const wire::Header* header = process().shared.load();
  if (is_setting_up || header == nullptr || sampling->period_ns.load(std::memory_order_relaxed) == 0)
    return false;
  if (current_thread->cpu.armed && header->idle.load(std::memory_order_relaxed) == 0) return true;
  if (window->has_ended.load(std::memory_order_relaxed)) return false;
  const SettingUp setting_up;
  Thread* thread = start_thread();
  if (thread == nullptr) return false;
  sample_thread(*thread);
  thread->cpu.awaits_first_call = false;
  return thread->shared != nullptr;
}

// Carried work is also counted by the values of its call's labels.
void prepare_to_count(Thread& thread, uint32_t index) {
  Function* function = program.profiled.find(index);
  if (function == nullptr || function == program.whole || thread.labels.find(index) != nullptr) return;
  if (thread.tallies.find(index) == nullptr) {
    const SettingUp setting_up;
    prepare_calls(thread, *function);
  }
  if (thread.tallies.find(index) != nullptr) prepare_counts(thread, *function);
}

}  // namespace
}  // namespace nexus::probe

using namespace nexus::probe;

NEXUS_API int nexus_flush() {
  if (is_setting_up) return 0;
  if (Thread& thread = *current_thread; thread.calls.inherited || counts_work()) {
    const SettingUp setting_up;
    take_over_inherited(thread);
    if (thread.calls.editing == 0) bill_work(thread);
  }
  const nexus::wire::Header* header = process().shared.load();
  if (header == nullptr) return static_cast<int>(!session->has_failed);
  const bool has_trace = !traces_to_file() || (ask_collector(&nexus::wire::Header::flush_trace) &&
                                               header->trace_failed.load() == 0);
  return static_cast<int>(ask_collector(&nexus::wire::Header::flush) && header->flush_failed.load() == 0 &&
                          has_trace);
}

NEXUS_API void nexus_pause() { set_paused(true); }
NEXUS_API void nexus_resume() { set_paused(false); }

NEXUS_API void nexus_context_capture(nexus_context* context) {
  *context = {};
  Thread& thread = *current_thread;
  for (const Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (!scope->is_open()) continue;
    add(*context, scope->function,
        nexus::wire::call_id(program.profiled.at(scope->function)->info, thread.slot, scope->call_id()),
        label_set_of(labels_at(labels_of(thread, *scope))), labels_of(thread, *scope));
    // The carried work's samples will wait for this call's record.
    if (scope->start > last_sampled(thread).load(std::memory_order_relaxed))
      last_sampled(thread).store(scope->start);
  }
  add_carried(*context, thread.calls);
}

NEXUS_API void nexus_context_switch(const nexus_context* context, nexus_context* previous) {
  const nexus_context next = *context;
  uint32_t count = count_of(next);
  if (count > NEXUS_CONTEXT_CAPACITY || (count != 0 && !prepare_to_carry())) count = 0;
  Thread& thread = *current_thread;
  if (previous != nullptr) add_carried(*previous = {}, thread.calls);
  if (thread.shared == nullptr) return;

  for (uint32_t i = 0; counts_work() && i < count; ++i)
    prepare_to_count(thread, function_in(next.functions[i]));
  const Editing editing(thread, reinterpret_cast<uint64_t>(__builtin_frame_address(0)));
  const WorkBoundary boundary(thread, editing.is_nested());
  thread.calls.carried.count = 0;
  sys::signal_fence();
  static_assert(NEXUS_CONTEXT_CAPACITY == nexus::wire::kMaxCarried);
  for (uint32_t i = 0; i < count; ++i) {
    const nexus::wire::CarriedCall call{function_in(next.functions[i]), labels_in(next, i), next.calls[i]};
    thread.calls.carried.functions[i] = call.function;
    thread.calls.carried.calls[i] = call.call;
    thread.calls.carried_labels[i] = call.labels;
    thread.calls.carried_records[i] = record_in(next, i);
    thread.shared->carried[i] = call;
  }
  sys::signal_fence();
  thread.calls.carried.count = count;
  thread.heap.interrupt();
  if (count < NEXUS_CONTEXT_CAPACITY) thread.shared->carried[count].function = 0;
  std::atomic<uint64_t>& carries = thread.shared->carries;
  carries.store(((carries.load(std::memory_order_relaxed) | 1) + 1) | (count != 0 ? 1 : 0),
                std::memory_order_release);
}
