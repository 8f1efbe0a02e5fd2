// nexus::flush, pause, resume and carry.
#include <nexus/abi.h>

#include <utility>

#include "probe/calls/sampling.h"
#include "probe/calls/suspensions.h"
#include "probe/core/clock.h"
#include "probe/core/lock.h"
#include "probe/core/startup.h"
#include "probe/cpu/periods.h"
#include "probe/launch/session.h"

namespace nexus::probe {
namespace {

void set_paused(bool paused) {
  program.paused.store(paused);
  wire::Header* header = process().shared.load();
  if (header == nullptr) return;
  header->paused.store(static_cast<uint32_t>(paused));
  pause_waits(*header, paused);
}

void add(nexus_context& context, uint32_t function, uint64_t call) {
  const std::span known(context.functions, context.count);
  if (context.count == NEXUS_CONTEXT_CAPACITY || std::ranges::find(known, function) != known.end()) return;
  context.functions[context.count] = function;
  context.calls[context.count++] = call;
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

}  // namespace
}  // namespace nexus::probe

using namespace nexus::probe;

NEXUS_API int nexus_flush() {
  if (is_setting_up) return 0;
  if (Thread& thread = *current_thread; thread.calls.inherited) {
    const SettingUp setting_up;
    take_over_inherited(thread);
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
        nexus::wire::call_id(program.profiled.at(scope->function)->info, thread.slot, scope->call_id()));
    // The carried work's samples will wait for this call's record.
    if (scope->start > last_sampled(thread).load(std::memory_order_relaxed))
      last_sampled(thread).store(scope->start);
  }
  for (uint32_t i = 0; i < thread.calls.carried.count; ++i)
    add(*context, thread.calls.carried.functions[i], thread.calls.carried.calls[i]);
}

NEXUS_API void nexus_context_switch(const nexus_context* context, nexus_context* previous) {
  nexus_context next = *context;
  if (next.count > NEXUS_CONTEXT_CAPACITY || (next.count != 0 && !prepare_to_carry())) next.count = 0;
  Thread& thread = *current_thread;
  if (previous != nullptr) *previous = thread.calls.carried;
  if (thread.shared == nullptr) return;

  const uint32_t count = std::exchange(next.count, 0);
  thread.calls.carried.count = 0;
  sys::signal_fence();
  thread.calls.carried = next;
  sys::signal_fence();
  thread.calls.carried.count = count;
  thread.heap.interrupt();
  static_assert(NEXUS_CONTEXT_CAPACITY == nexus::wire::kMaxCarried);
  for (uint32_t i = 0; i < count; ++i) thread.shared->carried[i] = {next.functions[i], next.calls[i]};
  if (count < NEXUS_CONTEXT_CAPACITY) thread.shared->carried[count].function = 0;
  std::atomic<uint64_t>& carries = thread.shared->carries;
  carries.store(((carries.load(std::memory_order_relaxed) | 1) + 1) | (count != 0 ? 1 : 0),
                std::memory_order_release);
}
