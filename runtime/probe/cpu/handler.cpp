#include "probe/cpu/handler.h"

#include "probe/core/thread.h"
#include "probe/cpu/readings.h"
#include "probe/cpu/timers.h"
#include "probe/demand/demand.h"
#include "probe/unwind/capture.h"
#include "probe/wall/held_locks.h"

namespace nexus::probe {
namespace {

enum class Source : uint8_t { Tick, RequestedTimer, WakeUp, Forked, Perf, PerfOnce, Host };

Source source_of(const siginfo_t& info) {
  // Only a real-time signal can be shared with the program, whose own descriptors may send these codes.
  if (!wire::is_real_time(program.setup.signal)) {
    if (info.si_code == POLL_IN) return Source::Perf;
    if (info.si_code == POLL_HUP) return Source::PerfOnce;
  }
  if (info.si_code != SI_TIMER && info.si_code != SI_QUEUE) return Source::Host;
  switch (static_cast<wire::SignalValue>(reinterpret_cast<uint64_t>(info.si_value.sival_ptr))) {
    case wire::SignalValue::Tick:
      return Source::Tick;
    case wire::SignalValue::RequestedTimer:
      return Source::RequestedTimer;
    case wire::SignalValue::WakeUp:
      return Source::WakeUp;
    case wire::SignalValue::Forked:
      return Source::Forked;
  }
  return Source::Host;
}

uint64_t first_word(const sigset_t& set) { return *reinterpret_cast<const unsigned long*>(&set); }

// Does what the kernel would have done without Nexus.
void pass_to_host(int signal, siginfo_t* info, ucontext_t& context) {
  struct sigaction& action = program.host_action;
  const auto handler = action.sa_handler;
  if (handler == SIG_IGN) return;
  if (handler == SIG_DFL) {
    if (signal == SIGURG || signal == SIGWINCH || signal == SIGCHLD || signal == SIGCONT) return;
    const uint64_t default_action[4] = {};
    sys::call(SYS_rt_sigaction, signal, default_action, 0, 8);
    sys::call(SYS_tgkill, sys::process_id(), sys::thread_id(), signal);
    return;
  }
  const uint64_t mask = first_word(context.uc_sigmask) | first_word(action.sa_mask) |
                        ((action.sa_flags & SA_NODEFER) != 0 ? 0 : sys::signal_bit(signal));
  const auto with_info = action.sa_sigaction;
  if ((static_cast<unsigned>(action.sa_flags) & SA_RESETHAND) != 0) action.sa_handler = SIG_DFL;
  sys::call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, 0, 8);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    with_info(signal, info, &context);
  } else {
    handler(signal);
  }
}

bool should_rest(const Thread& thread) {
  const bool in_scope = thread.top != thread.scopes || thread.calls.carried.count != 0;
  const bool is_unwanted = shared().idle.load(std::memory_order_relaxed) != 0 ||
                           (thread.cpu.is_for_window && !process().has_all_threads);
  return !window_wants_samples() && (sampling_is_over() || (!in_scope && is_unwanted));
}

// For a thread that is outside every scope and was found by the collector.
void take_first_sample(Thread& thread, Source source, const wire::Registers& registers) {
  thread.cpu.is_for_window = listens();
  if (source == Source::Tick || should_rest(thread)) return;
  const Observation first = observe_fully(thread, wire::RecordKind::FirstSample);
  capture(thread, registers, first);
  // A brief thread gets no more than that, or its last moments would weigh more than its first.
  if (source != Source::PerfOnce || tick_interval() != program.setup.tick_ns) arm(thread, first.readings);
}

void take_sample(Thread& thread, Source source, const wire::Registers& registers) {
  if (source == Source::Tick) {
    capture(thread, registers, observe_tick(thread));
    should_rest(thread) ? stop_sampling(thread) : await_tick(thread);
  } else if (source == Source::Perf) {
    const bool was_skipping = thread.cpu.pace.is_skipping();
    const Observation sample = observe_perf_sample(thread);
    capture(thread, registers, sample);
    if (thread.cpu.is_for_window && should_rest(thread)) return stop_sampling(thread);
    // The program may have consumed a tick's signal, with sigwait for one.
    const uint64_t cpu_ns = sample.readings.cpu_ns;
    const bool is_overdue =
        cpu_ns != wire::kUnread && cpu_ns > thread.cpu.ticked_at_ns + (wire::kPatientTicks * tick_interval());
    if (is_overdue || (was_skipping && !thread.cpu.pace.is_skipping())) await_tick(thread);
  }
}

Thread* meet_thread() {
  Thread* thread = current_thread;
  if (thread->tid == 0) {
    thread = thread_has_ended ? nullptr : adopt_thread();
    // glibc keeps the first 32 keys in the thread's control block, and allocates for the others.
    if (thread != nullptr && program.has_thread_key && program.thread_key < 32) {
      pthread_setspecific(program.thread_key, thread);
    }
  }
  return thread != nullptr && share_thread(*thread) ? thread : nullptr;
}

}  // namespace

void stop_sampling(Thread& thread) {
  if (thread.shared == nullptr) return;
  const uint64_t time = count_in_handler();
  Observation stop = observe(thread, wire::RecordKind::Stop, time, read_cpu_clock());
  stop.wants_stack = false;
  capture(thread, callers_registers(), stop);
  disarm(thread);
}

void handle_signal(int signal, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const Source source = source_of(*info);
  if (source == Source::Host) return pass_to_host(signal, info, interrupted);
  if (source == Source::Forked) return program.on_busy_child(cpu::interrupted(interrupted));
  if (!process().takes_signals.load(std::memory_order_acquire)) return;

  serve_timer_requests();
  if (source == Source::WakeUp) return;
  if (source == Source::RequestedTimer) delete_requested_timer(info->si_timerid);
  Thread* thread = meet_thread();
  if (thread == nullptr) return;
  (thread->cpu.armed ? take_sample : take_first_sample)(*thread, source, cpu::interrupted(interrupted));
  report_held_locks(*thread, cpu::interrupted(interrupted));
}

}  // namespace nexus::probe
