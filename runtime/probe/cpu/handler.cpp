#include "probe/cpu/handler.h"

#include "probe/core/thread.h"
#include "probe/cpu/actions.h"
#include "probe/cpu/held_locks.h"
#include "probe/cpu/periods.h"
#include "probe/cpu/readings.h"
#include "probe/cpu/signal_stack.h"
#include "probe/cpu/timers.h"
#include "probe/unwind/capture.h"

namespace nexus::probe {
namespace {

enum class Source : uint8_t { Tick, BetweenTicks, RequestedTimer, Forked, Perf, PerfOnce, Host };

Source source_of(const siginfo_t& info) {
  // Only such a signal can be shared with the program, whose own descriptors may send these codes.
  if (!wire::is_programs_real_time(program.setup.signal)) {
    if (info.si_code == POLL_IN) return Source::Perf;
    if (info.si_code == POLL_HUP) return Source::PerfOnce;
  }
  if (info.si_code != SI_TIMER) return Source::Host;
  switch (static_cast<wire::SignalValue>(reinterpret_cast<uint64_t>(info.si_value.sival_ptr))) {
    case wire::SignalValue::Tick:
      return Source::Tick;
    case wire::SignalValue::RequestedTimer:
      return Source::RequestedTimer;
    case wire::SignalValue::BetweenTicks:
      return Source::BetweenTicks;
    case wire::SignalValue::Forked:
      return Source::Forked;
  }
  return Source::Host;
}

uint64_t first_word(const sigset_t& set) { return *reinterpret_cast<const unsigned long*>(&set); }

KernelAction take_host_action() {
  std::atomic<uint32_t>& word = signals->action_lock;
  while (!sys::acquire(word, sys::kSecond)) {
  }
  const KernelAction action = program.host_action;
  if ((action.flags & SA_RESETHAND) != 0) program.host_action.handler = 0;
  sys::release(word);
  return action;
}

// Does what the kernel would have done without Nexus.
void pass_to_host(int signal, siginfo_t* info, ucontext_t& context) {
  const KernelAction action = take_host_action();
  if (is_ignored(signal, action)) return;
  if (!action.has_handler()) return raise_by_default(signal);
  const uint64_t mask = first_word(context.uc_sigmask) | action.mask |
                        ((action.flags & SA_NODEFER) != 0 ? 0 : sys::signal_bit(signal));
  sys::call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, 0, 8);
  // The kernel too passes all three arguments to either kind of handler.
  reinterpret_cast<void (*)(int, siginfo_t*, void*)>(action.handler)(signal, info, &context);
}

bool should_rest(const Thread& thread) {
  const bool in_scope = thread.top != thread.scopes || thread.calls.carried.count != 0;
  const bool is_unwanted = shared().idle.load(std::memory_order_relaxed) != 0 ||
                           (thread.cpu.is_for_request && !sampling->has_all_threads);
  return !request_wants_samples() && (sampling_is_over() || (!in_scope && is_unwanted));
}

// The signals of a real-time number queue while the thread blocks them, and all but the first tell nothing.
bool was_queued(Thread& thread) {
  const uint64_t now = count_in_handler();
  const uint64_t gap_ns = counts_to_ns(since(std::exchange(thread.cpu.perf_signalled_at, now), now));
  return gap_ns < sampling_period_ns() / 2;
}

// For a thread that is outside every scope, and that a perf event or its standby timer has reached.
void take_first_sample(Thread& thread, Source source, const wire::Registers& registers) {
  thread.cpu.is_for_request = listens();
  const bool is_wanted = source == Source::Perf || source == Source::PerfOnce || sampling->has_all_threads ||
                         request_wants_samples() || was_seen_holding_lock(thread);
  if (!is_wanted || should_rest(thread) || !share_thread(thread)) return;
  const Observation first = observe_fully(thread, wire::RecordKind::FirstSample);
  capture(thread, registers, first);
  // A brief thread gets no more than that, or its last moments would weigh more than its first.
  if (source != Source::PerfOnce || tick_interval() != program.setup.tick_ns) arm(thread, first.readings);
}

void take_sample(Thread& thread, Source source, const wire::Registers& registers) {
  if (source == Source::BetweenTicks) {
    Observation sample = observe_tick(thread);
    sample.is_between_ticks = true;
    capture(thread, registers, sample);
    thread.cpu.ticks_resume_at_ns = sample.readings.cpu_ns + (wire::kPatientTicks / 2 * tick_interval());
    if (should_rest(thread)) stop_sampling(thread);
  } else if (source == Source::Tick) {
    // The ticks of a thread that is sampled between them always meet the same places.
    if (thread.cpu.ticks_resume_at_ns == 0 || read_cpu_clock() >= thread.cpu.ticks_resume_at_ns)
      capture(thread, registers, observe_tick(thread));
    should_rest(thread) ? stop_sampling(thread) : await_tick(thread);
  } else if (source == Source::Perf) {
    const bool was_skipping = thread.cpu.pace.is_skipping();
    const Observation sample = observe_perf_sample(thread);
    capture(thread, registers, sample);
    if (thread.cpu.is_for_request && should_rest(thread)) return stop_sampling(thread);
    // The program may have consumed a tick's signal, with sigwait for one.
    const uint64_t cpu_ns = sample.readings.cpu_ns;
    const bool is_overdue =
        cpu_ns != wire::kUnread && cpu_ns > thread.cpu.ticked_at_ns + (wire::kPatientTicks * tick_interval());
    if (is_overdue || (was_skipping && !thread.cpu.pace.is_skipping())) await_tick(thread);
  }
}

Thread* meet_thread() { return thread_has_ended && current_thread->tid == 0 ? nullptr : adopt_thread(); }

}  // namespace

void stop_sampling(Thread& thread) {
  if (thread.shared == nullptr) return;
  const uint64_t time = count_in_handler();
  Observation stop = observe(thread, wire::RecordKind::Stop, time, read_cpu_clock());
  stop.wants_stack = false;
  capture(thread, callers_registers(), stop);
  thread.cpu.armed = false;
  thread.shared->armed.store(0);
}

void handle_signal(int signal, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const Source source = source_of(*info);
  if (source == Source::Host) return pass_to_host(signal, info, interrupted);
  ensure_signal_stack(&interrupted);
  if (source == Source::Forked) return program.on_busy_child(cpu::interrupted(interrupted));
  if (!signals->are_taken.load(std::memory_order_acquire)) return;
  serve_timer_requests();
  if (source == Source::RequestedTimer) delete_requested_timer(info->si_timerid);
  Thread* thread = meet_thread();
  if (thread == nullptr || (source == Source::Perf && was_queued(*thread))) return;
  thread->cpu.interrupted = &interrupted;
  (thread->cpu.armed ? take_sample : take_first_sample)(*thread, source, cpu::interrupted(interrupted));
  if (!thread->cpu.armed) stand_by(*thread);
  report_held_locks(*thread, cpu::interrupted(interrupted));
  thread->cpu.interrupted = nullptr;
  if (auto held = wire::WaitGate::Signalling; source == Source::BetweenTicks && thread->shared != nullptr)
    thread->shared->gate.compare_exchange_strong(held, wire::WaitGate::Open);
}

void meet_new_thread() {
  if (!signals->are_taken.load(std::memory_order_acquire) || !threads_need_standby()) return;
  const sys::BlockedSignals blocked;
  Thread* const thread = meet_thread();
  if (thread == nullptr || thread->cpu.armed) return;
  stand_by(*thread);
  // It may never meet a tick, and can be sampled between ticks only if it has a slot.
  if (sampling->has_all_threads && program.setup.hooks_waits != 0) share_thread(*thread);
}

}  // namespace nexus::probe
